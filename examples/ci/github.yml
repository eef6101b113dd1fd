# GitHub Actions: four shards, then one diagnosis as a job summary, code-scanning alerts and an HTML page.
# It expects faultline's package in the repository as tools/faultline.deb, built on the runner's Ubuntu.
name: tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the ranking uses the history
      - run: sudo apt-get update && sudo apt-get install -y ./tools/faultline.deb
      - run: faultline run --shard ${{ matrix.shard }}/4 -o shards/${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  diagnose:
    needs: shard
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y ./tools/faultline.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: |
          faultline merge shards --source . --format sarif > faultline.sarif
          faultline report --source . -o faultline.html
      - uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true # a private repository may have no code scanning
        with:
          sarif_file: faultline.sarif
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: faultline.html
      - name: Summarise, and fail if a test does
        run: faultline merge shards --source . --check --format markdown >> "$GITHUB_STEP_SUMMARY"
