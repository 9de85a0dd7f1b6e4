#!/usr/bin/env bash
# Builds the release of format 1 from git history, and has it share indexes with this build.
# SPOOLHOUSE_RELEASE may name a folder in which that release is built already.
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=dc1562b
if [[ -z ${SPOOLHOUSE_RELEASE-} ]]; then
  SPOOLHOUSE_RELEASE=$PWD/.cache/release-$commit
  if [[ ! -e $SPOOLHOUSE_RELEASE/built ]]; then
    if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
      echo "SKIPPED: this copy's history does not reach the release, commit $commit." >&2
      echo "In a shallow clone, run git fetch --unshallow, and try again." >&2
      exit 0
    fi
    rm -rf "$SPOOLHOUSE_RELEASE"
    mkdir -p "$SPOOLHOUSE_RELEASE"
    git archive "$commit" | tar -x -C "$SPOOLHOUSE_RELEASE"
    (cd "$SPOOLHOUSE_RELEASE" && npm ci --include=dev --ignore-scripts --no-audit --no-fund && npx tsc && touch built)
  fi
fi
export SPOOLHOUSE_RELEASE
npx vitest run --project core test/release
