name: eval-gate
description: Block a pull request when an LLM evaluation regresses, and show why.

inputs:
  rules:
    description: A rules file in TOML. If it has a [run] table, no other input is needed.
  candidate:
    description: >-
      A run that the job has made, if the rules have no [run] command. For shards, one path, folder
      or glob a line.
  baseline-branch:
    description: Keep baselines on this branch of origin, and judge by the base commit's run.
  baseline:
    description: >-
      A run to compare with, one path, folder or glob a line. With baseline-branch it is optional,
      and is used only until the first run is stored.
  suite:
    description: The suite. Optional for other tools' result files.
  record-branches:
    description: The branches to record, one name or glob a line. By default, the default branch.
  accept-label:
    description: >-
      The pull request label that accepts a loss. It cannot override a critical case, or another
      rule that needs no baseline.
      With a [run] table the default is eval-accepted.
  rerun:
    description: A shell command that runs the cases in $EVAL_SUSPECTS again and writes $EVAL_OUT.
  force:
    description: Record a run even if it has fewer cases than the baseline, or is far below it.
    default: "false"
  fail-on-alarm:
    description: Fail the step when a recording raises an alarm. The run is stored all the same.
    default: "false"
  comment:
    description: With true, keep one comment up to date. With blocked, start one only if the check fails.
    default: "false"
  token:
    description: The token for the comment and the labels, and for git if the checkout kept no credentials.
    default: ${{ github.token }}
  artifact-name:
    description: >-
      Names the uploaded report, the stored runs and the comment. Each suite needs its own.
      The default is the [run] table's name, or else eval-report.
  from-base:
    description: On a pull request, read the rules and the committed baseline from the base commit.
    default: "true"
  lang:
    description: en or zh. The default is the variable EVAL_LANG, or else en.
  scorer:
    description: The score that decides, where the files have no pass field.
  pass-at:
    description: The value of that score at which a case passes.
  fields:
    description: Which field of a row has which role, one ROLE=PATH a line.
  baseline-where:
    description: Keep the baseline's rows whose field has this value, as KEY=VALUE.
  candidate-where:
    description: Keep the candidate's rows whose field has this value, as KEY=VALUE.
  repeats:
    description: With true, each file is a whole run of the suite, and gives each case one more trial.
    default: "false"

outputs:
  verdict:
    description: pass, accepted, skipped or recorded pass the step; blocked or error fail it.
    value: ${{ steps.gate.outputs.verdict || 'error' }}
  alarm:
    description: true if a recording found that a case or the pass rate has declined, else false.
    value: ${{ steps.gate.outputs.alarm || 'false' }}
  report-dir:
    description: The folder with report.html, report.json and report.md. Set for pass, accepted and blocked.
    value: ${{ steps.gate.outputs.report-dir }}
  artifact-url:
    description: Where the page opens. Set for pass, accepted and blocked.
    value: ${{ steps.page.outputs.artifact-url }}
  preview-dir:
    description: The reports under the pull request's own rules and baseline, if it changes them.
    value: ${{ steps.gate.outputs.preview-dir }}

runs:
  using: composite
  steps:
    - name: Judge or record the run
      id: gate
      shell: bash
      env:
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_BASELINE_BRANCH: ${{ inputs.baseline-branch }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_SUITE: ${{ inputs.suite }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_RECORD_BRANCHES: ${{ inputs.record-branches }}
        GATE_ACCEPT_LABEL: ${{ inputs.accept-label }}
        GATE_RERUN: ${{ inputs.rerun }}
        GATE_FORCE: ${{ inputs.force }}
        GATE_FAIL_ON_ALARM: ${{ inputs.fail-on-alarm }}
        GATE_COMMENT: ${{ inputs.comment }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_TOKEN_IS_CUSTOM: ${{ inputs.token != github.token }}
        GATE_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        GATE_FROM_BASE: ${{ inputs.from-base }}
        GATE_LANG: ${{ inputs.lang }}
        GATE_SCORER: ${{ inputs.scorer }}
        GATE_PASS_AT: ${{ inputs.pass-at }}
        GATE_FIELDS: ${{ inputs.fields }}
        GATE_BASELINE_WHERE: ${{ inputs.baseline-where }}
        GATE_CANDIDATE_WHERE: ${{ inputs.candidate-where }}
        GATE_REPEATS: ${{ inputs.repeats }}
      run: |
        # The job may have chosen an older Python for its own application.
        for python in python3 python /usr/bin/python3 "$RUNNER_TOOL_CACHE"/Python/3.*/*/{bin/python,python.exe}; do
          if "$python" -I -c 'import tomllib' 2>/dev/null; then
            exec "$python" -I -B "$GITHUB_ACTION_PATH/run_gate.py"
          fi
        done
        echo "::error title=eval-report::This CI machine has no Python 3.11 or newer. Run actions/setup-python first. 这台 CI 机器上没有 Python 3.11 或更高版本，请先运行 actions/setup-python。"
        exit 1

    # A failed upload or link must not change the verdict.
    - name: Upload the page, unzipped so that it opens in the browser
      id: page
      if: steps.gate.outputs.page != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        path: ${{ steps.gate.outputs.page }}
        archive: false

    - name: Upload all three reports
      if: steps.gate.outputs.report-dir != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.gate.outputs.name }}
        path: ${{ steps.gate.outputs.report-dir }}

    - name: Upload the preview's page
      id: preview
      if: steps.gate.outputs.preview-page != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        path: ${{ steps.gate.outputs.preview-page }}
        archive: false

    - name: Upload the runs of a recording that was not stored
      if: steps.gate.outputs.runs-dir != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.gate.outputs.name }}-runs
        path: ${{ steps.gate.outputs.runs-dir }}

    - name: Link the pages from the summary and the comment
      if: steps.page.outputs.artifact-url != '' || steps.preview.outputs.artifact-url != ''
      continue-on-error: true
      shell: bash
      env:
        GATE_PYTHON: ${{ steps.gate.outputs.python }}
        GATE_PAGE_URL: ${{ steps.page.outputs.artifact-url }}
        GATE_PREVIEW_URL: ${{ steps.preview.outputs.artifact-url }}
        GATE_COMMENT_ID: ${{ steps.gate.outputs.comment-id }}
        GATE_COMMENT_FILE: ${{ steps.gate.outputs.comment-file }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_LANG: ${{ inputs.lang }}
      run: |
        "$GATE_PYTHON" -I -B "$GITHUB_ACTION_PATH/link_page.py"

    - name: Fail unless the verdict is pass, accepted, skipped or recorded
      shell: bash
      env:
        VERDICT: ${{ steps.gate.outputs.verdict }}
      run: |
        case "$VERDICT" in
          pass | accepted | skipped | recorded) ;;
          *) exit 1 ;;
        esac
