#!/bin/sh
# Reruns with the gate alone, in any CI. Put your evaluation in place of ./run-evals.sh.
# It exits with the gate's last code, and the highest-numbered folder has the report.
# Suspects that are left after 20 rounds block.
set -eu
mkdir report # fails on an earlier job's folder, whose reruns must not count
round=1
while :; do
  out=report/$round status=0
  python eval_report.py baseline.csv candidate.csv --rules rules.toml \
    --out-dir "$out" "$@" || status=$?
  if [ ! -f "$out/suspects.txt" ] || [ "$round" -ge 20 ]; then exit "$status"; fi
  ./run-evals.sh --only "$out/suspects.txt" --out "$out/rerun.csv" || true
  set -- "$@" --rerun "$out/rerun.csv"
  round=$((round + 1))
done
