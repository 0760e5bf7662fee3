#!/usr/bin/env bash
# Remakes the pictures of docs/texturing.md, by running the commands that it shows.
# Usage: scripts/texturing_pictures.sh [WEFT [FOLDER]]
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/..
weft=$(readlink -f "${1:-$root/build/default/bin/weft}")
cd "${2:-$root/docs/images}"
grep '^weft lab .* -o texturing-' "$root/docs/texturing.md" | while read -ra words; do
  "$weft" "${words[@]:1}"
done
