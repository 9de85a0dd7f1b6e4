#!/usr/bin/env bash
# Checks the Python package.
#   run.sh              style, types and every test
#   run.sh ARGUMENT...  pytest with these arguments
set -euo pipefail

cd "$(dirname "$0")/.."
bash tests/setup.sh
cache=$(cd ../.cache && pwd)
export PATH=$cache/python/bin:$PATH PYTHONPATH=$PWD/src
# Without compiled modules, each new process would spend many seconds on its imports.
unset PYTHONDONTWRITEBYTECODE

if (($# > 0)); then exec python -m pytest "$@"; fi
ruff check --config pyproject.toml . ../bench
ruff format --config pyproject.toml --check . ../bench
python -m mypy
# MinIO comes through micromamba. Without that, the test on S3 is skipped.
if command -v micromamba >/dev/null; then set -- bash ../test/s3/run.sh --exec; fi
"$@" python -m pytest --quiet --numprocesses 2 --dist loadfile
