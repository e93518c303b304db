name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # A newer clippy brings new warnings, so move this on in a change of its own.
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: bash .ci/run
        env:
          # Ubuntu's chromium is a snap, and the runner has Chrome already.
          CHROMIUM: google-chrome
