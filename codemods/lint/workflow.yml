name: codemods
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "${SOURCE:-${DEFAULT_SOURCE:?set it in this workflow to a pip requirement for codemods}}"
        env:
          SOURCE: ${{ vars.CODEMODS_SOURCE }}
          # Used when the variable is empty, as it is in a pull request from a fork.
          DEFAULT_SOURCE: ""
      - run: codemods check --format github
