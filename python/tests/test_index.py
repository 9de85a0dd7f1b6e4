import datetime as dt
import re
import zoneinfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import spoolhouse as sh

INSTANT = np.datetime64("2024-01-01T01:00:00.000000001")


class UTCDateTime:
    """All that we use of ObsPy's."""

    ns = INSTANT.view("i8").item()


def frame_of(count=3, **more):
    start = pd.date_range(INSTANT, periods=count, freq="10s")
    times = {"time_min": start, "time_max": start + pd.Timedelta("9s")}
    paths = [f"{n}.h5" for n in range(count)]
    return pd.DataFrame({"source_path": paths, **times, "time_step": pd.Timedelta("1s"), **more})


@pytest.mark.parametrize(
    ("selectors", "count"),
    [
        ({"shot": (3, 7)}, 5),
        ({"shot": [3, 7]}, 2),
        ({"shot": np.array([3, 7, 9])}, 3),
        ({"shot": (np.int64(11), None)}, 2),
        ({"shot": [1, (5, 7)]}, 4),
        ({"shot": {"not": (2, ...)}}, 1),
        ({"shot": [], "tag": None}, 0),
        ({"source_x": (149.5, 150.0)}, 1),
        ({"tag": re.compile("^DISP", re.IGNORECASE), "station": "ARM[12]"}, 2),
        ({"window_length": dt.timedelta(hours=1)}, 12),
        ({"tag": "dispersion", "frequency": ("4000 mHz", None)}, 3),
    ],
)
def test_selectors(demo, selectors, count):
    assert demo.select(**selectors).count() == count


@pytest.mark.parametrize(
    "time",
    [INSTANT, str(INSTANT), pd.Timestamp(INSTANT), UTCDateTime(), pd.Timestamp(INSTANT, tz="UTC")],
)
def test_a_time_goes_in_to_the_nanosecond(empty, time):
    empty.append(frame_of())
    assert empty.select(time=(None, time)).count() == 1
    assert empty.select(time=(None, INSTANT - np.timedelta64(1, "ns"))).count() == 0


def test_a_datetime_keeps_its_zone(empty):
    empty.append(frame_of())
    oslo = dt.datetime(2024, 1, 1, 2, 0, 15, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo"))
    assert empty.select(time=(oslo, oslo)).paths() == ["1.h5"]
    assert empty.select(time=(dt.date(2024, 1, 2), None)).count() == 0


def test_a_frame_comes_back_exactly(empty):
    given = frame_of(serial=pd.array([2**62 + 1, None, -3]), ok=pd.array([True, None, False]))
    assert empty.append(given, id="night")["patches"] == 3
    assert empty.append(given, id="night")["skipped"]
    pd.testing.assert_series_equal(empty.select().to_pandas().serial, given.serial)
    back = empty.select().to_pandas(["time", "ok"])
    assert back.time_min.dtype == "datetime64[ns]"
    pd.testing.assert_frame_equal(back, given[["time_min", "time_max", "ok"]])
    assert empty.sql("SELECT min(time_min) AS first FROM patches")["first"][0] == INSTANT


def test_records_and_arrow_come_back_exactly(empty, demo):
    attrs = {"n": 2**62 + 1, "x": 10.0, "at": INSTANT, "for": np.timedelta64(5, "ns")}
    empty.append([{"source_path": "a", "attrs": attrs | {"y": np.inf}}])
    (record,) = empty.select().records()
    assert record["attrs"] == attrs | {"y": np.inf}
    assert isinstance(record["attrs"]["x"], float)
    shots = demo.select("shot=1..")
    for rows in (shots.records(), shots.to_arrow()):
        assert empty.append(rows)["patches"] == 12
        assert list(empty.select("shot=1..").records()) == list(shots.records())


def test_large_results_stream(empty):
    empty.append(frame_of(30_000))
    batches = list(empty.select().batches("source_path"))
    assert len(batches) > 1
    assert pa.Table.from_batches(batches)["source_path"][-1].as_py() == "29999.h5"
    assert next(empty.sql_batches("FROM range(100_000_000_000)")).num_rows > 0


def test_sessions_and_plans(demo):
    arm = demo.select(station="ARM2", data_type="strain_rate")
    assert list(arm.gaps().length) == [pd.Timedelta("40min")]
    assert arm.gaps(min=3600).empty
    assert list(arm.sessions().patches) == [14, 18]
    assert len(arm.sessions(max_gap=dt.timedelta(hours=1))) == 1
    assert arm.coverage(per="hour").fraction[2] == pytest.approx(1 / 3)
    assert arm.overlaps().empty
    assert "ARM2" in arm.draw_coverage()
    assert list(arm.status(max_age="1h").stale) == [True]
    assert [(m["from"], m["to"]) for m in arm.chunk("15m").members[0]] == [(0, 6000), (0, 3000)]
    events = pd.DataFrame(
        {"id": ["a", "b"], "time": pd.to_datetime(["2024-01-01 01:00", "2024-01-01 02:30"])}
    )
    plan = arm.chunk(windows=events, before="5s", after=10)
    assert dict(zip(plan.window, plan.samples, strict=True)) == {"a": 150, "b": 0}
    with pytest.warns(sh.SpoolhouseWarning, match="No data in 1 window"):
        assert arm.count(windows=events, before=5) == 2
    assert list(demo.select(tag="dispersion").stats(by="station").station) == [
        "ARM1",
        "ARM2",
        "ARM3",
    ]


def test_sets_tags_and_upkeep(empty, demo):
    empty.create_set("raw")
    empty.append(frame_of())
    assert empty.select("source_path=*.h5").add_to_set("raw")["sources"] == 3
    empty.create_set("stacks", inputs="raw", analyser="stacker", parameters={"fold": 3})
    version = empty.create_tag("paper")["version"]
    assert empty.describe_set("stacks")["parameters"] == {"fold": 3}
    assert empty.select(source_path="0.h5").remove()["sources"] == 1
    assert empty.invalidate_set("raw", reason="clock")["invalidated"] == ["raw", "stacks"]
    assert list(empty.sets().status) == ["invalid", "invalid"]
    assert empty.compact(full=True)["parts_removed"] == 1
    assert empty.vacuum(keep=0, dry_run=True)
    assert [empty.select().count(), empty.select().include_invalid().count()] == [0, 2]
    assert empty.select().as_of("paper").count() == 3
    assert empty.select().include_invalid().also(demo).count() == 2 + demo.info()["patches"]
    assert list(empty.tags().version) == [version]
    empty.delete_tag("paper")
    assert empty.tags().empty
    assert empty.upgrade()["version"] == empty.log(limit=1).version[0]
    assert sh.verify(empty.location)["damage"] == []
    assert "shot" in set(demo.fields().name)
    assert "VIEW" in demo.init_script()


def test_archives(demo_copy):
    (demo_copy / "shots/shot_01.h5").unlink()
    broken = demo_copy / "shots/shot_02.h5"
    broken.write_bytes(broken.read_bytes()[:500])
    with pytest.warns(sh.SpoolhouseWarning, match="shot_02.h5") as caught:
        assert sh.update(demo_copy, timeout="1m")["failed"] == 1
    assert caught[0].filename == __file__
    assert list(sh.open(demo_copy).failures().source_path) == ["shots/shot_02.h5"]
    assert sh.reconcile(demo_copy)["removed"] == 1
    assert sh.rebuild(demo_copy, under="dispersion")["scanned"] == 3
    assert next(sh.watch(demo_copy, under="dispersion"))["sources"] == 3
    assert [one["attrs"]["shot"] for one in sh.scan(demo_copy / "shots/shot_03.h5")] == [3]


def test_progress_is_shown_on_request(empty, capsys):
    empty.append(frame_of())
    assert capsys.readouterr().err == ""
    empty.append(frame_of(), progress=True)
    assert "Appending" in capsys.readouterr().err


def test_errors_have_a_class_and_our_message(empty, demo, tmp_path):
    with pytest.raises(sh.NotAnIndexError):
        sh.open(tmp_path / "nothing")
    with pytest.raises(sh.InvalidInputError, match=r"nearest names are .station"):
        demo.select(staton="A").count()
    with pytest.raises(sh.InvalidInputError, match="give a list"):
        demo.select(shot=(1, 2, 3))
    with pytest.raises(sh.InvalidInputError, match="Cannot select by"):
        demo.select(shot=object())
    with pytest.raises(sh.InvalidInputError, match="the table, row 2"):
        empty.append(frame_of(source_path=["a", None, "c"]))
    with pytest.raises(TypeError, match="wrokers"):
        sh.update(tmp_path, wrokers=2)
    empty.close()
    with pytest.raises(sh.InvalidInputError, match="closed"):
        empty.info()


def test_a_selection_shows_itself(empty):
    empty.append(frame_of(8, station="<b>"))
    assert repr(empty.select()).startswith("Selection of 8 patches")
    assert "&lt;b&gt;" in empty.select()._repr_html_()
    assert "<b>" not in empty.select()._repr_html_()
