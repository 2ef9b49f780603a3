#!/bin/sh
# Times gonum's SVD. It builds in a temporary module, so that cstp requires nothing.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/gonum/main.go" "$work"
cd "$work"
go mod init peer 2>/dev/null
go get gonum.org/v1/gonum@v0.17.0
go run .
