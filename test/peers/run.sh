#!/usr/bin/env bash
# Runs the tests that need other tools: the DuckDB shell, Python and Spark read an index, and each
# file format's own library judges how we read its files.
#   run.sh              all of them on a folder, then DuckDB's again on MinIO
#   run.sh ARGUMENT...  on a folder, with these arguments to vitest
# Needs micromamba, which brings the tools from conda-forge into .cache/. The judges come from PyPI,
# and LibreOffice and rsync from apt-get unless they are installed.
set -euo pipefail

cd "$(dirname "$0")/../.."
tools=$PWD/.cache/peers
judges=$PWD/.cache/judges

if [[ ! -x $tools/bin/spark-sql ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "These tests need micromamba: https://mamba.readthedocs.io" >&2
    exit 1
  fi
  # DuckDB's version is that of the httpfs which the S3 tests bring from conda-forge.
  micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
    duckdb-cli=1.5.1 python-duckdb=1.5.1 pandas pyarrow polars pyspark=4 openjdk=21 >&2
fi

if ! command -v soffice >/dev/null; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    libreoffice-calc-nogui >&2
fi

if ! command -v rsync >/dev/null; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends rsync >&2
fi

# The copy of the list is made last, so an install that was interrupted or is out of date runs again.
if ! cmp --silent test/peers/judges.txt "$judges/judges.txt"; then
  # dtscalibration does not run on the newer Python that the other tools use.
  rm -rf "$judges"
  micromamba create --quiet --yes --prefix "$judges" --override-channels --channel conda-forge \
    python=3.11 pip >&2
  "$judges/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check \
    --root-user-action=ignore --requirement test/peers/judges.txt >&2
  cp test/peers/judges.txt "$judges/judges.txt"
fi

# The oldest DuckDB that the docs name and the newest there is, as their makers publish them.
for release in oldest:==1.5.0 newest:; do
  folder=$PWD/.cache/duckdb-${release%:*}
  if [[ ! -x $folder/duckdb_cli/duckdb ]]; then
    "$judges/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check \
      --root-user-action=ignore --target "$folder" "duckdb${release#*:}" "duckdb-cli${release#*:}" >&2
  fi
done

export PATH=$tools/bin:$PATH
export JAVA_HOME=$tools/lib/jvm
export SPARK_LOCAL_IP=127.0.0.1

npx vitest run --project peers "$@"
if (($# == 0)); then
  bash test/s3/run.sh --project peers test/peers/duckdb.test.ts test/peers/publishing.test.ts
fi
