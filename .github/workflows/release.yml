# A tag such as v0.1.0 makes a release. Run by hand, this only builds and tests the wheels.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The action finds its wheel by this version.
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "project(trisect VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: ./dev wheel x86_64
      - run: ./dev test-wheel x86_64
      - run: ./dev wheel aarch64
      - run: ./dev test-wheel aarch64
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl
          if-no-files-found: error

  # Each wheel meets a real machine of its kind, through the action.
  try:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: wheels
          path: dist
      - id: wheel
        run: echo "path=$(echo dist/*_"$(uname -m)".whl)" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          wheel: ${{ steps.wheel.outputs.path }}
          cases: corpus/cases/center-rows

  publish:
    needs: try
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheels
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "trisect ${GITHUB_REF_NAME#v}" \
            --notes "CHANGELOG.md says what is new." ./*.whl SHA256SUMS
