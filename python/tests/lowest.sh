#!/usr/bin/env bash
# Reads samples with the lowest version of each package that pyproject.toml allows.
set -euo pipefail

cd "$(dirname "$0")/.."
bash tests/setup.sh
cache=$(cd ../.cache && pwd)
uv=$cache/python/bin/uv
lowest=$cache/python-lowest

# Each `name>=version` becomes `name==version`. A package with no lower bound is an error.
pins=$("$cache/python/bin/python" - <<'END'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = [one for name in ("dascore", "xarray", "s3", "export") for one in project["optional-dependencies"][name]]
for wanted in sorted({*project["dependencies"], *extras} - {"spoolhouse[xarray]"}):
    name, version = wanted.split(">=")
    print(f"{name}=={version}")
END
)
"$uv" venv --quiet --allow-existing --python "$cache/python/bin/python" "$lowest"
"$uv" pip install --quiet --python "$lowest" --requirement - pytest netCDF4 <<<"$pins"

unset PYTHONDONTWRITEBYTECODE
export PYTHONPATH=$PWD/src
# The tests that are left out need packages that only the other checks install.
"$lowest/bin/python" -m pytest --quiet tests/test_{export,files,remote,xarray}.py \
  -k 'not (cluster or zarr or obspy or chain_of_steps)' "$@"
