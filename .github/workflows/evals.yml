# The workflow of docs/ci.md on our own example, whose stored run stands in for an evaluation.
name: evals

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions: {}

jobs:
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push to the branch eval-baselines
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/eval-gate # zizmor: ignore[self-repository] actionlint does not accept $/ yet
        with:
          suite: eval-fixtures/suite.json
          candidate: eval-fixtures/candidate-fixed.json
          baseline-branch: eval-baselines
          artifact-name: library

  eval-gate:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to comment, and to read labels in a merge queue
    concurrency:
      group: eval-gate-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/eval-gate # zizmor: ignore[self-repository] actionlint does not accept $/ yet
        with:
          suite: eval-fixtures/suite.json
          candidate: eval-fixtures/candidate-fixed.json
          baseline-branch: eval-baselines
          baseline: eval-fixtures/baseline.json # until the first run is recorded
          artifact-name: library
          accept-label: eval-accepted
          comment: true
