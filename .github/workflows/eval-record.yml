# The recording workflow that `eval-gate init` writes, on our own example.
name: eval-record

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      force:
        description: Record the run even if it is far below the baseline
        type: boolean

permissions: {}

jobs:
  record:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push to the branch eval-baselines
      pull-requests: read # to see whether a loss was accepted
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/eval-gate # zizmor: ignore[self-repository] actionlint does not accept $/ yet
        with:
          rules: .ci/example.toml
          force: ${{ inputs.force }}
