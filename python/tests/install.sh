#!/usr/bin/env bash
# Installs the package outside the checkout, and uses it there.
#   install.sh          from a wheel that is built from a git URL of the last commit
#   install.sh --conda  from the conda recipe. Needs micromamba.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export SPOOLHOUSE_OFFLINE=1
unset PYTHONPATH

cd "$root"
node --import tsx --eval \
  'import("./demo/archive.ts").then((demo) => demo.writeDemoArchive(process.argv[1]))' "$scratch/archive"
cd "$scratch"

if [[ ${1-} == --conda ]]; then
  git clone --quiet "$root" clone
  micromamba create --quiet --yes --prefix ./builder --override-channels --channel conda-forge rattler-build
  builder/bin/rattler-build build --recipe clone/python/conda --channel conda-forge \
    --env-isolation none --output-dir channel --package-format conda:1
  micromamba create --quiet --yes --prefix ./env --override-channels --channel "$scratch/channel" \
    --channel conda-forge spoolhouse
  path=$scratch/env/bin
else
  bash "$root/python/tests/setup.sh"
  tools=$root/.cache/python/bin
  "$tools/python" -m pip wheel --quiet --no-deps "git+file://$root@$(git -C "$root" rev-parse HEAD)#subdirectory=python"
  wheel=$(echo spoolhouse-*.whl)
  megabytes=$(($(wc -c <"$wheel") / 1000000))
  echo "$wheel has $megabytes MB"
  ((megabytes < 60))
  "$tools/uv" venv --quiet --python "$tools/python" env
  "$tools/uv" pip install --quiet --python env "./${wheel}[dascore,xarray]"
  # Node is there, and npm is not.
  mkdir node && ln -s "$(command -v node)" node/
  path=$scratch/env/bin:$scratch/node
fi

PATH=$path spoolhouse update archive
PATH=$path python - <<'END'
import spoolhouse as sh

shots = sh.open("archive").select(shot=(3, 7), distance=("0 ft", None))
assert len(shots.to_pandas()) == 5
assert sh.rebuild("archive", under="shots")["scanned"] == 12
assert sh.open("archive").append(shots.to_arrow())["patches"] == 5
END
if [[ ${1-} != --conda ]]; then
  # The README's extras must bring all that reading samples needs.
  PATH=$path python - <<'END'
import spoolhouse as sh

arm = sh.open("archive").select(station="ARM2", data_type="strain_rate")
first = arm.spool()[0].data
assert (arm.to_xarray()[0][: len(first)].values == first).all()
END
fi
echo "Works when installed"
