#!/usr/bin/env bash
# Installs the package outside the checkout, and uses it there.
#   install.sh [FOLDER]  builds every package, into this folder, and installs the source distribution
#   install.sh --conda   from the conda recipe
# Needs micromamba.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
checks=$root/python/tests/installed
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
packages=$(realpath -m -- "${1:-$scratch/packages}")
export SPOOLHOUSE_OFFLINE=1
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

cd "$root"
node --import tsx --eval \
  'import("./demo/archive.ts").then((demo) => demo.writeDemoArchive(process.argv[1], { signals: true }))' "$scratch/archive"
cd "$scratch"

if [[ ${1-} == --conda ]]; then
  git clone --quiet "$root" clone
  micromamba create --quiet --yes --prefix ./builder --override-channels --channel conda-forge rattler-build
  builder/bin/rattler-build build --recipe clone/python/conda --channel conda-forge \
    --env-isolation none --output-dir channel --package-format conda:1
  micromamba create --quiet --yes --prefix ./env --override-channels --channel "$scratch/channel" \
    --channel conda-forge spoolhouse
else
  bash "$root/python/tests/setup.sh"
  tools=$root/.cache/python/bin
  bash "$root/python/build.sh" "$packages"
  "$tools/python" "$checks/packages.py" "$packages"
  "$tools/uv" tool run --quiet --python "$tools/python" twine check --strict "$packages"/*
  "$tools/python" -m pip wheel --quiet --no-deps --no-cache-dir "$packages"/spoolhouse-*.tar.gz
  "$tools/uv" venv --quiet --python "$tools/python" env
  "$tools/uv" pip install --quiet --python env "./$(echo spoolhouse-*.whl)[dascore,xarray,export,s3,node]"
fi

# Only the environment's own Node is on the PATH.
installed=(env PATH="$scratch/env/bin")
mkdir job && cp -a archive job/
"${installed[@]}" spoolhouse update archive
"${installed[@]}" python - <<'END'
import spoolhouse as sh

shots = sh.open("archive").select(shot=(3, 7), distance=("0 ft", None))
assert len(shots.to_pandas()) == 5
assert sh.rebuild("archive", under="shots")["scanned"] == 12
assert sh.open("archive").append(shots.to_arrow())["patches"] == 5
END
bash "$root/test/s3/run.sh" --exec "${installed[@]}" python "$checks/no_internet.py"
if [[ ${1-} != --conda ]]; then
  cd job
  "${installed[@]}" python "$checks/main_job.py"
fi
echo "Works when installed"
