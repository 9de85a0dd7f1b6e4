#!/usr/bin/env bash
# Does the main job with the Windows wheel, in Windows builds of Python and Node under Wine, and
# compares every result with Linux's. Needs wine and micromamba.
#   windows.sh [FOLDER]   with the wheel in this folder, or else with a new one
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all
# Or Wine would offer to download .NET and a browser, add to the menus, and wait in its debugger.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
export LC_ALL=C.UTF-8 SPOOLHOUSE_OFFLINE=1 AWS_EC2_METADATA_DISABLED=true PYTHONUNBUFFERED=1
unset PYTHONPATH PYTHONDONTWRITEBYTECODE DISPLAY WAYLAND_DISPLAY
# This ends only the programs of our own WINEPREFIX.
trap 'wineserver --kill || true; wineserver --wait || true; rm -rf "$scratch"' EXIT

wheels=${1:-$scratch}
(($# > 0)) || bash "$root/python/build.sh" "$wheels" win32-x64
wheel=$(realpath "$wheels"/spoolhouse-*-win_amd64.whl)
bash "$root/python/tests/setup.sh"
tools=$root/.cache/python/bin
job=$root/python/tests/installed/main_job.py

# Later Pythons ask WMI about the machine, with a function that Wine 8 lacks.
micromamba create --quiet --yes --prefix "$scratch/env" --platform win-64 --override-channels \
  --channel conda-forge python=3.11 nodejs=22
"$tools/uv" pip install --quiet --python "$tools/python" --python-version 3.11 \
  --python-platform x86_64-pc-windows-msvc --target "$scratch/env/Lib/site-packages" \
  --constraint "$root/python/tests/installed/windows.txt" "${wheel}[dascore,xarray,export]"
timeout 300 wine winecfg -v win10

mkdir "$scratch/linux" "$scratch/windows"
cd "$root"
node --import tsx --eval \
  'import("./demo/archive.ts").then((demo) => demo.writeDemoArchive(process.argv[1], { signals: true }))' "$scratch/linux/archive"
cp -a "$scratch/linux/archive" "$scratch/windows"

cd "$scratch/linux"
PYTHONPATH=$root/python/src "$tools/python" "$job" >../linux.txt &
linux=$!
cd "$scratch/windows"
# Under Wine, Python needs pipes for all its standard streams.
true | timeout 900 wine ../env/python.exe "$job" 2> >(cat >&2) | tr -d '\r' | tee ../windows.txt
wait "$linux"
diff ../linux.txt ../windows.txt
echo "Windows gives what Linux gives"
