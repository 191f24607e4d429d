name: Fuzz
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  campaign:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 && rustup default 1.95.0
      - run: cargo install --locked cargo-fuzz
      # Each week goes on from the last one's corpus.
      - uses: actions/cache@v4
        with:
          path: fuzz/corpus
          key: corpus-${{ github.run_id }}
          restore-keys: corpus-
      - run: fuzz/campaign
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: fuzz/artifacts
