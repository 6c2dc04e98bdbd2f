# Attaches a bundle for each platform to the release of a tag such as v0.1.0.
name: Bundles

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # A bundle runs where the C library is no older than the one that it was built with.
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: 'grep -F "version: \"${GITHUB_REF_NAME#v}\"" mix.exs'
      - name: Build
        run: scripts/bundle
      - name: Install from a bundle
        run: scripts/test-install bundle
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: _build/zirium-*.tar.gz
          if-no-files-found: error
          compression-level: 0

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish the bundles, with the setting for each
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum zirium-*.tar.gz >SHA256SUMS
          while read -r sum name; do
            url=$GITHUB_SERVER_URL/$GH_REPO/releases/download/$GITHUB_REF_NAME/$name
            printf '    export ZIRIUM_BUNDLE=%s#sha256=%s\n\n' "$url" "$sum"
          done <SHA256SUMS >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md \
            zirium-*.tar.gz SHA256SUMS
