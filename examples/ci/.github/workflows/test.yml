name: test
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y cc65
      # Set the variable SUPERCYCLE_GIT to the address of Supercycle's repository.
      - run: cargo install --locked --git "$SUPERCYCLE_GIT" supercycle-harness
        env:
          SUPERCYCLE_GIT: ${{ vars.SUPERCYCLE_GIT }}
      - run: make
      - run: supercycle-test suite --no-skips --junit report/junit.xml --html report/index.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
