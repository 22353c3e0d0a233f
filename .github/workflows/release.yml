# A tag vVERSION publishes that version. Started by hand, it only builds the packages.
# Publishing needs the secret NPM_TOKEN, of an account that owns the three package names.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # Debian's archive keeps the sources of only the present version of a library.
      - run: apt-get update && apt-get upgrade --yes
      - run: scripts/package --homepage "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" deb static lgpl
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        run: test -f "dist/raphael-loop-${GITHUB_REF_NAME#v}.tgz"
      - run: sha256sum raphael* >SHA256SUMS
        working-directory: dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      # First, so that no binary is public without the sources that the LGPL asks for.
      - name: Publish the release, with the sources and the Homebrew formula
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish to npm, the launcher last
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for name in raphael-loop-linux-x64 raphael-loop-linux-arm64 raphael-loop; do
            npm publish "./dist/$name-${GITHUB_REF_NAME#v}.tgz"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
