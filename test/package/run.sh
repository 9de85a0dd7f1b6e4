#!/usr/bin/env bash
# Installs the package outside the checkout, from `npm pack` and from a git URL, and uses it there.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export SPOOLHOUSE_OFFLINE=1

cd "$root"
npx tsx --eval 'import("./demo/archive.ts").then((demo) => demo.writeDemoArchive(process.argv[1]))' \
  "$scratch/archive"
npm pack --silent --pack-destination "$scratch" >/dev/null

for source in "$scratch"/spoolhouse-*.tgz "git+file://$root"; do
  project=$(mktemp -d -p "$scratch")
  cd "$project"
  cp -r "$scratch/archive" "$root/test/package/user.mts" .
  echo '{ "private": true }' >package.json
  npm install --silent --no-audit --no-fund "$source"

  npx --no spoolhouse update archive
  shots=$(npx --no spoolhouse select archive shot=3..7 --count)
  [[ $shots == 5 ]] || { echo "Expected 5 shots, not $shots." >&2; exit 1; }

  "$root/node_modules/.bin/tsc" user.mts --strict --module nodenext --target es2023 --skipLibCheck \
    --types node --typeRoots "$root/node_modules/@types"
  node user.mjs
  echo "Works when installed from $source"
done
