"""The stand-ins for the public datasets, opened as docs/datasets.md says."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import spoolhouse as sh

pytestmark = pytest.mark.skipif("SPOOLHOUSE_CORPUS" not in os.environ, reason="needs the cases")

# By folder: the layout, and `data_units`.
DATASETS = {
    "forge": (None, "nϵ/s"),
    "porotomo_segy": ("porotomo", "rad"),
    "porotomo_dashdf5": ("porotomo", "rad"),
    "porotomo_gdr": ("porotomo", None),
    "lafarge": (None, None),
    "stanford": ("stanford", "count"),
    "stanford_undated": ("stanford", "count"),
    "ridgecrest": ("ridgecrest", "rad"),
    "fairbanks": (None, "count"),
    "fossa": (None, "count"),
    "foresee": ("foresee", None),
    "valencia": (None, "nϵ/s"),
    "gordas_1": (None, "count"),
    "gordas_2": (None, "μϵ/s"),
    "mars": ("mars", "count/s"),
    "safod": ("safod", None),
    "das4whale": (None, "nϵ"),
    "das4microseism": (None, "nϵ"),
}
# These files do not follow one another: they are events, or lie side by side along the cable.
SEPARATE = {"safod", "das4whale"}


@pytest.fixture(scope="module")
def standins(tmp_path_factory):
    root = tmp_path_factory.mktemp("standins")
    script = Path(os.environ["SPOOLHOUSE_CORPUS"], "../cases/open-datasets/make_standins.py")
    subprocess.run([sys.executable, script, root], check=True)
    expected = json.loads((root / "expected.json").read_text())
    assert set(expected) == set(DATASETS)
    return root, expected


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_gives_its_times_distances_units_and_samples(standins, name):
    folder, files = standins[0] / name, standins[1][name]["files"]
    layout, units = DATASETS[name]
    assert sh.update(folder, layouts=layout, workers=1)["patches"] == len(files)
    with sh.open(folder) as index:
        for file in files:
            (array,) = index.select(source_path=file["path"]).to_xarray()
            rows, channels = file["shape"]["time"], file["shape"]["channel"]
            seconds = (array.time.values - np.datetime64(file["start"][:-1])) / np.timedelta64(
                1, "s"
            )
            np.testing.assert_allclose(
                seconds, np.arange(rows) / file["rate_hz"], rtol=0, atol=1e-6
            )
            np.testing.assert_allclose(array.distance, file["distances_m"], rtol=0, atol=1e-3)
            assert array.attrs.get("data_units") == units
            written = (10 * np.arange(rows)[:, None] + np.arange(channels)).astype(file["dtype"])
            np.testing.assert_array_equal(array.transpose("time", "distance"), written)
        if name not in SEPARATE:
            assert index.select().gaps().empty
            (whole,) = index.select().to_xarray()
            # Valencia's two files share one of their three blocks.
            assert whole.sizes["time"] == (1250 if name == "valencia" else 2 * rows)
