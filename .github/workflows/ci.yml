name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --component clippy,rustfmt,llvm-tools && rustup default 1.95.0
      - run: rustup target add x86_64-pc-windows-msvc wasm32-unknown-unknown
      - run: .ci/run
