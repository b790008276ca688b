name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
          cache-dependency-path: |
            package-lock.json
            test/agents/package-lock.json
            test/github-api/package-lock.json
            test/toolchains/package-lock.json
      # The toolchains tier installs actionlint and act with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The script installs Xvfb, and the tests start a display of their own for the desktop build.
      - run: bash .ci/run
        env:
          TFLO_TEST_EDITOR: desktop
      - name: Keep the screenshots
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: test-results
          path: test-results/
          if-no-files-found: ignore
          retention-days: 7
