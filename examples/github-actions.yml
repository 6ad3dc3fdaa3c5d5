# Copy to .github/workflows/rate-limiters.yml, beside a committed bucketproof.toml and its baseline.
name: Rate limiters

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The archive of a release that you have tried: a later one may bring new cases. `cargo xtask dist` builds one too.
  BUCKETPROOF_ARCHIVE: REPOSITORY_URL/releases/download/TAG/bucketproof-x86_64-unknown-linux-gnu.tar.gz

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6

      # Set up here what your adapters need, such as actions/setup-go, or redis-server for a Lua script.

      - name: Install bucketproof
        shell: bash
        run: |
          mkdir "$RUNNER_TEMP/bucketproof"
          cd "$RUNNER_TEMP/bucketproof"
          curl --fail --silent --show-error --location --retry 3 --output archive.tar.gz "$BUCKETPROOF_ARCHIVE"
          tar -xzf archive.tar.gz --strip-components 1
          echo "$RUNNER_TEMP/bucketproof" >>"$GITHUB_PATH"

      - name: Check
        run: >-
          bucketproof check --config bucketproof.toml
          --report markdown="$GITHUB_STEP_SUMMARY"
          --report reports/bucketproof.xml
          --report reports/bucketproof.html

      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: bucketproof-reports
          path: reports/
