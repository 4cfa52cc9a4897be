name: eval-gate
description: Block a pull request when an LLM evaluation regresses, and show why.

inputs:
  suite:
    description: The suite. Optional for other tools' result files.
  baseline:
    description: The run to compare with. For shards, one path or glob a line.
    required: true
  candidate:
    description: The run to judge. For shards, one path or glob a line.
    required: true
  rules:
    description: A rules file in TOML.
  lang:
    description: en or zh.
    default: en
  scorer:
    description: The score that decides, where the files have no pass flag.
  pass-at:
    description: The lowest passing value of that score.
  artifact-name:
    description: The name of the uploaded report. Each use in one workflow run needs its own.
    default: eval-report
  from-base:
    description: On a pull request, read the baseline and the rules from the base commit.
    default: "true"

outputs:
  verdict:
    description: pass, blocked or error.
    value: ${{ steps.gate.outputs.verdict || 'error' }}
  report-dir:
    description: The folder with report.html, report.json and report.md. Empty after an error.
    value: ${{ steps.gate.outputs.report-dir }}
  artifact-url:
    description: Where the page opens. Empty after an error.
    value: ${{ steps.page.outputs.artifact-url }}

runs:
  using: composite
  steps:
    - name: Compare the runs
      id: gate
      shell: bash
      env:
        GATE_SUITE: ${{ inputs.suite }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_LANG: ${{ inputs.lang }}
        GATE_SCORER: ${{ inputs.scorer }}
        GATE_PASS_AT: ${{ inputs.pass-at }}
        GATE_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        GATE_FROM_BASE: ${{ inputs.from-base }}
      run: |
        python=python3
        python3 -I -c 'import tomllib' 2>/dev/null || python=python
        "$python" -I "$GITHUB_ACTION_PATH/run_gate.py"

    # A failed upload must not change the verdict.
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
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.gate.outputs.report-dir }}

    - name: Link the page, and fail unless the verdict is pass
      shell: bash
      env:
        VERDICT: ${{ steps.gate.outputs.verdict }}
        PAGE_URL: ${{ steps.page.outputs.artifact-url }}
        LINK_TEXT: ${{ inputs.lang == 'zh' && '打开完整报告' || 'Open the full report' }}
      run: |
        if [ -n "$PAGE_URL" ]; then
          printf '**[%s](%s)**\n' "$LINK_TEXT" "$PAGE_URL" >> "$GITHUB_STEP_SUMMARY" || true
        fi
        [ "$VERDICT" = pass ]
