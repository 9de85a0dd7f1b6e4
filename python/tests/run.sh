#!/usr/bin/env bash
# Checks the Python package.
#   run.sh              style, types and every test
#   run.sh ARGUMENT...  pytest with these arguments
set -euo pipefail

cd "$(dirname "$0")/.."
bash tests/setup.sh
cache=$(cd ../.cache && pwd)
export PATH=$cache/python/bin:$PATH PYTHONPATH=$PWD/src

if (($# > 0)); then exec python -m pytest "$@"; fi
ruff check
ruff format --check
python -m mypy
python -m pytest --quiet --numprocesses 2 --dist loadfile
