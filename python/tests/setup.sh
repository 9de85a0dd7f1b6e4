#!/usr/bin/env bash
# Makes .cache/python, the environment of the Python checks and benchmarks. Needs Python 3.11 or later.
set -euo pipefail

cd "$(dirname "$0")/../.."
tools=$PWD/.cache/python
wanted=python/tests/requirements.txt

# The copy of the list is made last, so an install that was interrupted or is out of date runs again.
if ! cmp --silent $wanted "$tools/requirements.txt"; then
  python3 -m venv "$tools"
  # uv installs these several times faster than pip does.
  "$tools/bin/python" -m pip install --quiet --disable-pip-version-check uv
  "$tools/bin/uv" pip install --quiet --python "$tools/bin/python" --requirement $wanted
  cp $wanted "$tools/requirements.txt"
fi
