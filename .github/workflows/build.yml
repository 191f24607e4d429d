name: Release archives
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 && rustup default 1.95.0
      - run: scripts/release
      - run: target/release/supercycle-test battery
      - uses: actions/upload-artifact@v4
        with:
          name: supercycle-${{ matrix.os }}
          path: target/dist/*.tar.gz
