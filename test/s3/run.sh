#!/usr/bin/env bash
# Runs tests against a real MinIO on loopback.
#   run.sh                 every test file that imports test/support/stores.ts
#   run.sh ARGUMENT...     vitest with these arguments
#   run.sh --exec CMD...   any command; the bucket's name is in $SPOOLHOUSE_TEST_S3
# Needs micromamba and pip, which bring MinIO and DuckDB's httpfs into .cache/.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$root/.cache/s3

if [[ ! -x $tools/bin/minio ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "The S3 tests need micromamba: https://mamba.readthedocs.io" >&2
    exit 1
  fi
  # httpfs loads only into the DuckDB of its own version. This one is for the peers' shell.
  micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
    minio-server duckdb-extension-httpfs=1.5.1 >&2
fi

# conda-forge has no httpfs for Node's DuckDB. This copy is loaded only with DuckDB's signature check.
version=$(node -p 'require(process.argv[1]).version.split("-")[0]' \
  "$root/node_modules/@duckdb/node-api/package.json")
signed=$root/.cache/httpfs-$version
export SPOOLHOUSE_SIGNED_HTTPFS=$signed/duckdb_extension_httpfs/extensions/v$version/httpfs.duckdb_extension
if [[ ! -e $SPOOLHOUSE_SIGNED_HTTPFS ]]; then
  python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --target "$signed" "duckdb-extension-httpfs==$version" >&2
fi

port=$(node -e 'const server = net.createServer().listen(0, "127.0.0.1", () => {
  process.stdout.write(String(server.address().port));
  server.close();
})')

unset AWS_PROFILE AWS_SESSION_TOKEN AWS_ENDPOINT_URL_S3 AWS_IGNORE_CONFIGURED_ENDPOINT_URLS
export AWS_ENDPOINT_URL=http://127.0.0.1:$port
export AWS_ACCESS_KEY_ID=spoolhouse-test
export AWS_SECRET_ACCESS_KEY=spoolhouse-test-secret
export AWS_REGION=us-east-1
export AWS_EC2_METADATA_DISABLED=true
export SPOOLHOUSE_TEST_S3=spoolhouse-test
SPOOLHOUSE_HTTPFS=$(find "$tools" -name httpfs.duckdb_extension -print -quit)
export SPOOLHOUSE_HTTPFS

scratch=$(mktemp -d)
mkdir -p "$scratch/data/$SPOOLHOUSE_TEST_S3"
MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY \
  MINIO_UPDATE=off MINIO_BROWSER=off \
  "$tools/bin/minio" server --quiet --address "127.0.0.1:$port" --certs-dir "$scratch/certs" \
  "$scratch/data" >"$scratch/minio.log" 2>&1 &
minio=$!
trap 'kill "$minio" 2>/dev/null && wait "$minio" || true; rm -rf "$scratch"' EXIT

if ! node --input-type=module -e '
  const ready = () => fetch(`${process.env.AWS_ENDPOINT_URL}/minio/health/cluster`)
    .then((response) => response.ok, () => false);
  for (let tries = 0; !(await ready()); tries++) {
    if (tries === 600) process.exit(1);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }'; then
  echo "MinIO did not start:" >&2
  cat "$scratch/minio.log" >&2
  exit 1
fi

if [[ ${1-} == --exec ]]; then
  "${@:2}"
else
  cd "$root"
  if (($# == 0)); then
    # shellcheck disable=SC2046 # Our test files have no spaces in their names.
    set -- --project core $(grep -rl --include='*.test.ts' 'support/stores\.js' test)
  fi
  npx vitest run "$@"
fi
