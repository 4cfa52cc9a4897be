# Records a baseline after each push, and once a week in case the model has changed.
name: eval-record

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      force:
        description: Record the run even if it is far below the baseline
        type: boolean

permissions:
  contents: write # to push to the branch eval-baselines
  pull-requests: read # to see whether a loss was accepted

jobs:
  record:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      # Install here whatever else your evaluation needs.
      - uses: OWNER/eval-report/.github/actions/eval-gate@COMMIT
        with:
          rules: evals/rules.toml
          force: ${{ inputs.force }}
        env:
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
