name: Outside ROMs
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  suite:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 && rustup default 1.95.0
      - run: cargo install --locked --path crates/harness
      - run: supercycle-test fetch tests/suites
      - run: supercycle-test suite tests/suites --no-skips --junit report/junit.xml --html report/index.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
