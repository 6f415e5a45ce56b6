name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python tools/run.py lint

  zips:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      matrix:
        platform: [linux-x64, windows-x64, windows-arm64, macos-arm64, macos-x64]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python tools/build_extension.py --platform ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: zips-${{ matrix.platform }}
          path: dist/*.zip
          if-no-files-found: error
          compression-level: 0
          retention-days: 14

  test:
    name: Blender ${{ matrix.blender }} on ${{ matrix.platform }}
    needs: zips
    runs-on: ${{ matrix.runner }}
    # A process that has imported bpy can hang at exit.
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        platform: [linux-x64, windows-x64, macos-arm64]
        blender: ["4.2", "4.5", "5"]
        include:
          - { platform: linux-x64, runner: ubuntu-latest }
          - { platform: windows-x64, runner: windows-latest }
          - { platform: macos-arm64, runner: macos-latest }
          - { blender: "4.2", python: "3.11" }
          - { blender: "4.5", python: "3.11" }
          - { blender: "5", python: "3.13" }
    env:
      # The installation test takes the zip that would be released, and builds none.
      OROGEN_ZIPS: dist
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # For tools/install_readers.py.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the libraries that bpy links to
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes libegl1 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 \
            libxrender1 libxxf86vm1
      - uses: actions/download-artifact@v5
        with:
          name: zips-${{ matrix.platform }}
          path: dist
      - run: python tools/run.py test --blender ${{ matrix.blender }}

  window:
    runs-on: ubuntu-latest
    container: debian:trixie
    timeout-minutes: 40
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - name: Install Blender and a virtual screen
        run: |
          apt-get update
          apt-get install --yes blender ca-certificates git libgl1-mesa-dri python-is-python3 \
            python3-numpy python3-venv xauth xvfb
      - uses: actions/checkout@v5
      - run: python tools/run.py window

  windows:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: sudo env "PATH=$PATH" python tools/run.py windows
