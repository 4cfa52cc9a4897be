name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
        include:
          - os: ubuntu-latest
            python: "3.x" # whichever is newest
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python -m unittest discover -s tests

  example:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Gate the example, which is meant to be blocked
        id: gate
        continue-on-error: true
        uses: ./.github/actions/eval-gate # zizmor: ignore[self-repository] actionlint does not accept $/ yet
        with:
          suite: eval-fixtures/suite.json
          baseline: eval-fixtures/baseline.json
          candidate: eval-fixtures/candidate.json
          from-base: false
      - name: Check that it was blocked, and that its report was uploaded
        env:
          VERDICT: ${{ steps.gate.outputs.verdict }}
          PAGE_URL: ${{ steps.gate.outputs.artifact-url }}
        run: test "$VERDICT" = blocked && test -n "$PAGE_URL"
