# Splits eval-run over three jobs. The gate's job runs even when a shard fails, and then reports
# the missing cases as an error.
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pip install "git+https://github.com/OWNER/eval-report@COMMIT"
      - run: >-
          eval-run --suite evals/suite.json --config evals/run.toml
          --shard "$SHARD/3" --out "run-$SHARD.json"
        env:
          SHARD: ${{ matrix.shard }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: run-${{ matrix.shard }}
          path: run-${{ matrix.shard }}.json

  eval-gate:
    needs: run
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: run-*
          merge-multiple: true
          path: ${{ runner.temp }}/runs
      - uses: OWNER/eval-report/.github/actions/eval-gate@COMMIT
        with:
          suite: evals/suite.json
          baseline: evals/baseline.json
          candidate: ${{ runner.temp }}/runs/*.json
        env:
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }} # to mask it
