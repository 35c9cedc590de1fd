# Pushing a tag such as v1.2.3 builds, tests and publishes. Started by hand, it builds and tests only.
#
# PyPI must list this file, with the environment `pypi`, as a trusted publisher of the project.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # Otherwise Windows checks out each symbolic link as a text file, and changes the ends of lines.
  GIT_CONFIG_COUNT: 2
  GIT_CONFIG_KEY_0: core.symlinks
  GIT_CONFIG_VALUE_0: true
  GIT_CONFIG_KEY_1: core.autocrlf
  GIT_CONFIG_VALUE_1: false

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      number: ${{ steps.read.outputs.number }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the workspace's version
        id: read
        run: |
          number=$(cargo metadata --no-deps --format-version 1 |
            jq --raw-output '.packages[] | select(.name == "pavane") | .version')
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "v$number" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $number."
            exit 1
          fi
          echo "number=$number" >> "$GITHUB_OUTPUT"

  wheel:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --locked --out dist
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl --requirement python/tests/requirements.txt
          pavane run figure-eight
          python -m pytest python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  sdist:
    needs: version
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Test that it builds, on the oldest Python
        run: |
          python -m pip install dist/*.tar.gz
          pavane run figure-eight
          python -c 'import pavane; pavane.load("figure-eight").run()'
      - uses: actions/upload-artifact@v4
        with:
          name: python-sdist
          path: dist/*.tar.gz
          if-no-files-found: error

  binary:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a C library as new as the one that it was built on, so these are built on an old one.
          - runner: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_x86_64
          - runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_aarch64
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      FOLDER: pavane-${{ needs.version.outputs.number }}-${{ matrix.target }}
      # So that users need not install the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - run: cargo build --release --locked --package pavane-cli --target "$TARGET"
      - name: Test and archive the binary
        run: |
          program=pavane
          [[ $RUNNER_OS != Windows ]] || program=pavane.exe
          mkdir dist "$FOLDER"
          cp "target/$TARGET/release/$program" README.md LICENSE-* crates/picture/font/OFL.txt "$FOLDER"
          "$FOLDER/$program" run figure-eight
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$FOLDER.zip" "$FOLDER"
          else
            tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  github:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [wheel, sdist, binary]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- *) > SHA256SUMS
          early=false
          [[ $GITHUB_REF_NAME != *-* ]] || early=true
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$early" dist/* SHA256SUMS

  # Last, because a version on PyPI can never be replaced.
  pypi:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: github
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: python-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
