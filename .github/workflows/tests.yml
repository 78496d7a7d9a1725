name: Tests

on:
  push:
    branches-ignore: [nightly-history]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Ubuntu has no package of Vagrant, and the runner's user may not use libvirtd. As root in a
    # privileged container, the tests start a libvirtd of their own.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      # Without git, the checkout would be no repository.
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The checkout and the given home belong to the runner's user, which git and Wine refuse.
      - run: |
          chown -R root: .
          HOME=/root .ci/run
