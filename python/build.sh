#!/usr/bin/env bash
# Builds the source distribution, and the wheels of every system, on any one of them.
#   build.sh [FOLDER [PLATFORM...]]   by default into python/dist. hatch_build.py lists the platforms.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-$here/dist}"
out=$(cd "${1:-$here/dist}" && pwd)
platforms=("${@:2}")
((${#platforms[@]})) || platforms=(linux-x64 linux-arm64 win32-x64 darwin-x64 darwin-arm64)

cd "$here"
tools=../.cache/packaging
[[ -e $tools ]] || python3 -m venv "$tools"
"$tools/bin/python" -m pip install --quiet --disable-pip-version-check 'hatchling>=1.27'
npm --prefix .. run --silent setup

"$tools/bin/python" -m hatchling build --target sdist --directory "$out"
for platform in "${platforms[@]}"; do
  SPOOLHOUSE_BUILT=1 SPOOLHOUSE_PLATFORM=$platform \
    "$tools/bin/python" -m hatchling build --target wheel --directory "$out"
done
