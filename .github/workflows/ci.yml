name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@add3a49764cedee8ee24e82dfde87f5bc2914462 # v2.0.7
      - name: Install the oldest supported Rust
        run: |
          version=$(awk -F '"' '/^rust-version/ { print $2 }' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - uses: Swatinem/rust-cache@6323deb102c322ba6fcbdcafc7e3dddab59af2b6 # v2.9.2
      - run: .ci/run

  # The Action on a real runner, built from this commit's source.
  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - id: kcheck
        uses: ./
        with:
          # The examples are broken on purpose.
          fail-on: never
      - run: jq --exit-status .summary "$REPORT"
        env:
          REPORT: ${{ steps.kcheck.outputs.json-file }}

  # pre-commit builds without Cargo.lock, with the newest versions that Cargo.toml allows.
  install:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Install as pre-commit does
        run: cargo install --bins --root "$RUNNER_TEMP/hook" --path .
      - name: Install as the README says
        run: cargo install --locked --root "$RUNNER_TEMP/command" --git "file://$PWD" kcheck-cli
      - name: Run both on the example
        run: |
          for root in hook command; do
            "$RUNNER_TEMP/$root/bin/kcheck" --root examples/after --base-dir examples/before \
              --fail-on never | grep -F 'error[force-delete]'
          done

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - run: docker build --tag kcheck .
      - run: docker run --rm --volume "$PWD:/repo:ro" --workdir /repo kcheck kcheck --base HEAD
