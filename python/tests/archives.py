"""Writes small archives in which no two samples are equal."""

import itertools

import dascore as dc
import h5py
import numpy as np

import spoolhouse as sh

START = np.datetime64("2024-01-01T00:00:00", "ns")
STEP = np.timedelta64(10_000_000, "ns")
DIMENSIONS = ["time", "locus"]

_serials = itertools.count()


def at(seconds):
    return START + np.timedelta64(round(seconds * 1e9), "ns")


def unique_samples(*shape):
    return next(_serials) * 1e6 + np.arange(np.prod(shape), dtype=float).reshape(shape)


def make_patch(start=0, samples=200, distance=None, time=None, coords=None, **attrs):
    """By default two seconds at 100 Hz, on 12 channels 2.5 m apart."""
    if time is None:
        time = dc.get_coord(start=at(start), step=STEP, shape=(samples,), units="s")
    if distance is None:
        distance = dc.get_coord(start=10.0, step=2.5, shape=(12,), units="m")
    return dc.Patch(
        data=unique_samples(len(distance), len(time)),
        coords={"distance": distance, "time": time, **(coords or {})},
        dims=("distance", "time"),
        attrs=dc.PatchAttrs(**{"station": "A", "tag": "raw", "data_type": "strain_rate"} | attrs),
    )


def write(folder, patches):
    folder.mkdir(parents=True, exist_ok=True)
    for number, patch in enumerate(patches):
        dc.write(patch, folder / f"{number:03}.h5", "dasdae")
    return folder


def write_prodml(path, seconds, channels=6, raws=1, stated_channels=None, dtype=float, **storage):
    """`seconds` are the times of its rows. Returns the samples of each raw group."""
    stamps = START.view("i8") // 1000 + np.round(np.asarray(seconds) * 1e6).astype("i8")
    first, last = (f"{np.datetime64(int(stamp), 'us')}+00:00" for stamp in stamps[[0, -1]])
    arrays = [unique_samples(len(stamps), channels).astype(dtype) for _ in range(raws)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        acquisition = file.create_group("Acquisition")
        loci = {"NumberOfLoci": stated_channels or channels, "StartLocusIndex": 0}
        acquisition.attrs.update(
            loci,
            schemaVersion="2.0",
            uuid=path.name,
            AcquisitionId=path.stem,
            SpatialSamplingInterval=2.0,
            SpatialSamplingIntervalUnit="m",
            GaugeLength=10.0,
            GaugeLengthUnit="m",
            PulseRate=1000.0,
            PulseWidth=50.0,
            PulseWidthUnit="ns",
        )
        for number, samples in enumerate(arrays):
            raw = acquisition.create_group(f"Raw[{number}]")
            raw.attrs.update(loci, OutputDataRate=round(1 / (seconds[1] - seconds[0])))
            raw.create_dataset("RawData", data=samples, **storage).attrs["Dimensions"] = DIMENSIONS
            times = raw.create_dataset("RawDataTime", data=stamps)
            times.attrs.update(PartStartTime=first, PartEndTime=last, Count=len(stamps))
    return arrays


def without_addresses(folder):
    """Indexes the archive as a release that knew no addresses did."""
    index = sh.open(folder / ".spoolhouse", create=True)
    records = [one | {"array_address": None} for one in sh.scan(folder)]
    index.append([one | {"source_path": str(folder / one["source_path"])} for one in records])
    return index


def assert_same_patch(ours, theirs):
    assert ours.dims == theirs.dims
    np.testing.assert_array_equal(ours.data, theirs.data, strict=True)
    assert set(ours.coords.coord_map) == set(theirs.coords.coord_map)
    for name, coord in theirs.coords.coord_map.items():
        own = ours.get_coord(name)
        if coord.values.dtype.kind == "f":
            np.testing.assert_allclose(own.values, coord.values, rtol=1e-13)
        else:
            np.testing.assert_array_equal(own.values, coord.values, strict=True)
        assert own.units == coord.units
        assert len(coord) < 2 or own.evenly_sampled == coord.evenly_sampled
    for name in ("station", "tag", "data_type", "data_units"):
        assert ours.attrs[name] == theirs.attrs[name]
