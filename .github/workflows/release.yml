# Builds every platform, packs and tests the archives, and for a tag such as v1.2.0 drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, targets: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, targets: aarch64-unknown-linux-gnu }
          - { platform: windows-x86_64, runner: ubuntu-24.04, targets: x86_64-pc-windows-gnu }
          - { platform: macos, runner: macos-15, targets: "aarch64-apple-darwin,x86_64-apple-darwin" }
          - { platform: android-arm64, runner: ubuntu-24.04, targets: aarch64-linux-android }
          - { platform: android-arm32, runner: ubuntu-24.04, targets: armv7-linux-androideabi }
          - { platform: android-x86_64, runner: ubuntu-24.04, targets: x86_64-linux-android }
          - { platform: ios, runner: macos-15, targets: aarch64-apple-ios }
          - { platform: web, runner: ubuntu-24.04, targets: wasm32-unknown-unknown }
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target ${{ matrix.targets }}
      # It fetches the old glibc to link against.
      - if: startsWith(matrix.platform, 'linux')
        uses: mamba-org/setup-micromamba@v2
      - if: startsWith(matrix.platform, 'windows')
        run: scripts/install-tools x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64-win32
      - if: matrix.platform == 'web'
        uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: scripts/package --no-archives --platform ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: binaries-${{ matrix.platform }}
          path: target/package/release/binaries
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: >-
          scripts/install-tools x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64-win32 wine=wine /usr/lib/wine/wine64=wine64
      # For the VS Code extension.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Get Godot
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download 4.6.3-stable --repo godotengine/godot --pattern 'Godot_v4.6.3-stable_linux.x86_64.zip'
          unzip Godot_*.zip -d "$RUNNER_TEMP"
          echo "GODOT=$RUNNER_TEMP/Godot_v4.6.3-stable_linux.x86_64" >>"$GITHUB_ENV"
      - uses: actions/download-artifact@v4
        with:
          pattern: binaries-*
          merge-multiple: true
          path: target/package/release/binaries
      - run: scripts/package --no-build
      - run: scripts/suites/package check target/package/release
      - run: scripts/check-cargo-install
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: target/package/release/tickchart-*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archives
      - name: Check that the tag names this version
        run: test -f "tickchart-unity-${GITHUB_REF_NAME#v}.tgz"
      - run: sha256sum tickchart-* >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag tickchart-* SHA256SUMS
