# Copy to .github/workflows/rate-limiters.yml, beside a committed bucketproof.toml and its baseline.
name: Rate limiters

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Where you got bucketproof, and the commit that you have tried. A later one may bring new cases.
  BUCKETPROOF_GIT: REPOSITORY_URL
  BUCKETPROOF_REV: COMMIT_HASH

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4

      # Set up here what your adapters need, such as actions/setup-go, or redis-server for a Lua script.

      - name: Restore bucketproof
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/bucketproof
          key: bucketproof-${{ runner.os }}-${{ runner.arch }}-${{ env.BUCKETPROOF_REV }}
      - name: Install bucketproof
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$BUCKETPROOF_GIT" --rev "$BUCKETPROOF_REV" bucketproof
      - name: Save bucketproof
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/bucketproof
          key: ${{ steps.cache.outputs.cache-primary-key }}

      # With --config, a missing file is an error. Without it, the built-in core would be checked, and pass.
      - name: Check
        run: >-
          bucketproof check --config bucketproof.toml
          --report markdown="$GITHUB_STEP_SUMMARY"
          --report reports/bucketproof.xml
          --report reports/bucketproof.html

      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bucketproof-reports
          path: reports/
