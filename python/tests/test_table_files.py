"""Files as pandas saves them by default, which are large enough to be read by the column."""

import numpy as np
import pandas as pd
import pytest

import spoolhouse as sh

ROWS = 5000

SAVERS = {
    "table.parquet": lambda frame, path: frame.to_parquet(path),
    "lz4.feather": lambda frame, path: frame.to_feather(path),
    "zstd.feather": lambda frame, path: frame.to_feather(path, compression="zstd"),
    "table.csv.gz": lambda frame, path: frame.to_csv(path),
    "iso.jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_saved_frame_comes_back(tmp_path, name):
    n = np.arange(ROWS)
    start = pd.to_datetime(1_704_067_200 + n * 10, unit="s").as_unit("ns")
    frame = pd.DataFrame(
        {
            "source_path": [f"arm_{i % 3}/{i}.h5" for i in n],
            "station": pd.Categorical([f"ARM{i % 3}" for i in n]),
            "network": "NO",
            "time_min": start,
            "time_max": start + pd.Timedelta("9.999s"),
            "time_step": pd.Timedelta("1ms").as_unit("ns"),
            "rms": np.random.default_rng(0).random(ROWS).round(8),
            "shot": n,
        }
    )
    SAVERS[name](frame, tmp_path / name)
    with sh.open(tmp_path / "index", create=True) as index:
        index.append(tmp_path / name)
        found = index.select().to_pandas()
    for column in frame:
        assert list(found[column]) == list(frame[column]), column
