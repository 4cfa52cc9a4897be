# The checking workflow that `eval-gate init` writes, on our own example.
name: eval-check

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions: {}

jobs:
  eval-gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to read the label, and to comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/eval-gate # zizmor: ignore[self-repository] actionlint does not accept $/ yet
        with:
          rules: .ci/example.toml
          baseline: eval-fixtures/baseline.json # until the first run is recorded
          comment: blocked
