# Checks each pull request. Add no if: or paths:, since a skipped job counts as a success.
name: eval-check

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: write # to read the label, and to comment

jobs:
  eval-gate:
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
          comment: true
        env:
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
