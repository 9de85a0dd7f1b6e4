"""Generated scripts run on DASCore's spool and on ours, and every sample and coord is compared.

They keep clear of the differences that docs/python.md lists, which test_spool.py pins.
"""

import contextlib
import os
import random

import dascore as dc
import pytest
from archives import assert_same_patch, at, make_patch, write
from dascore.exceptions import ChunkError

import spoolhouse as sh

SEED = int(os.environ.get("SPOOLHOUSE_SEED", "1"))
SCRIPTS = int(os.environ.get("SPOOLHOUSE_SCRIPTS", "40"))
IS_NEW_LINE = hasattr(dc, "PatchSummary")


@pytest.fixture(scope="module")
def spools(tmp_path_factory):
    """A has a gap, B starts late with longer files, C's files overlap, and D changes its
    instrument and then loses two samples."""
    patches = [make_patch(start) for start in (0, 2, 4, 9, 11)]
    patches += [make_patch(start, 300, station="B", data_units="m/s") for start in (1, 4, 7)]
    patches += [make_patch(start, station="C", tag="other") for start in (3, 4.5, 6)]
    patches += [
        make_patch(t, station="D", instrument_id=n)
        for t, n in zip((1, 3, 5.02), "122", strict=True)
    ]
    folder = write(tmp_path_factory.mktemp("archive"), patches)
    return sh.spool(folder).update(), dc.spool(folder).update(progress=None)


@pytest.fixture(scope="module")
def references(spools):
    """DASCore 0.1 lets one station fill another's gap, and on files it forgets all but the last
    range of distance. So there each station is judged by itself, in memory."""
    _, theirs = spools
    return [theirs] if IS_NEW_LINE else [dc.spool(list(theirs.select(station=s))) for s in "ABCD"]


def random_selectors(rng):
    start = rng.randrange(0, 900) / 100
    low = rng.choice([None, 5, 12.5, 16.1])
    choices = {
        "time": rng.choice(
            [
                (at(start), at(start + rng.randrange(50, 700) / 100)),
                (str(at(start)), None),
                (..., at(start + 2)),
            ]
        ),
        "distance": (low, rng.choice([20, 26.2, 90])),
        "station": rng.choice(["A", "D", "[AC]", ("A", "B"), ["C", "D"]]),
        "tag": rng.choice(["r*", "raw", "?ther"]),
    }
    return {name: choices[name] for name in rng.sample(sorted(choices), rng.randint(1, 2))}


def random_chunking(rng, is_last):
    size = rng.choice([None, None, 0.5, 1, 1.7, 2, 3.25])
    ends = [{}, {"overlap": 0.25}, {"keep_partial": True}, {"overlap": 0.4, "keep_partial": True}]
    chunking = {"time": size} | (rng.choice(ends) if size else {})
    conflict = {"conflict": rng.choice(["drop", "keep_first"])}
    chunking |= rng.choice([{}, conflict, conflict | {"group": "station"}])
    # DASCore hides a gap that it bridges unless it is told not to, and miscounts if it cuts at one.
    bridging = [{"tolerance": 5, "snap_coords": False}] * 2 if is_last and not size else []
    return chunking | rng.choice([{}, {"tolerance": 1.1}, *bridging])


def random_script(rng):
    script = [("select", random_selectors(rng)) for _ in range(rng.randint(0, 2))]
    if rng.random() < 0.8:
        chunks_again = rng.random() < 0.3
        script.append(("chunk", random_chunking(rng, is_last=not chunks_again)))
        if rng.random() < 0.4:
            script.append(("select", random_selectors(rng)))
        if chunks_again:
            script.append(("chunk", random_chunking(rng, is_last=True)))
    return script or random_script(rng)


def chunk_like_ours(spool, group=None, **arguments):
    """DASCore's default groups leave out the instrument, and 0.1 has no `group`."""
    if IS_NEW_LINE:
        ours = {"station", "tag", "instrument_id"}
        held = [name for name in ours if any(patch.attrs.get(name) for patch in spool)]
        return spool.chunk(group=group or held, **arguments)
    instruments = {}
    for patch in spool:
        instruments.setdefault(group or patch.attrs.instrument_id, []).append(patch)
    patches = []
    for own in instruments.values():
        with contextlib.suppress(ChunkError):
            patches += dc.spool(own).chunk(**arguments)
    return dc.spool(patches)


def run(spool, script):
    is_chunked = False
    try:
        for method, arguments in script:
            # DASCore loses the ends of its chunks at a later step, unless they are loaded first.
            if is_chunked and (method == "chunk" or not IS_NEW_LINE):
                spool = spool if isinstance(spool, sh.Spool) else dc.spool(list(spool))
            # An empty spool of DASCore 0.2 refuses every name.
            if isinstance(spool, sh.Spool) or (len(spool) and method == "select"):
                spool = getattr(spool, method)(**arguments)
            elif len(spool):
                spool = chunk_like_ours(spool, **arguments)
            is_chunked |= method == "chunk"
    except ChunkError:
        return [], 0
    patches = list(spool)
    kept = [patch for patch in patches if min(patch.shape) > 0]
    return sorted(kept, key=lambda p: (p.attrs.station, p.get_coord("time").min())), len(spool)


@pytest.mark.filterwarnings("ignore::UserWarning:dascore")
@pytest.mark.parametrize("number", range(SCRIPTS))
def test_a_script_gives_the_same_patches(spools, references, number):
    script = random_script(random.Random(f"{SEED}:{number}"))
    ours, length = run(spools[0], script)
    theirs = [patch for spool in references for patch in run(spool, script)[0]]
    assert length == len(ours), script
    if any(arguments.get("keep_partial") for _, arguments in script):
        # DASCore loses a last piece of one sample.
        ours, theirs = ([one for one in both if one.shape[1] > 1] for both in (ours, theirs))
    assert [patch.shape for patch in ours] == [patch.shape for patch in theirs], script
    for one, other in zip(ours, theirs, strict=True):
        assert_same_patch(one, other)


@pytest.mark.parametrize(
    "work",
    [
        lambda spool: spool.select(station="B").sort("time").concatenate(time=2),
        lambda spool: spool.select(station="B").sort("time").concatenate(repeat=None),
        lambda spool: spool.select(station="A").sort("time")[1:3].chunk(time=None),
        lambda spool: spool.select(station="A").sort("time")[::2].select(time=(at(1), at(11.5))),
        lambda spool: spool.select(station="B", time=(at(1), at(3))).chunk(distance=10),
    ],
)
def test_other_methods_give_the_same_patches(spools, work):
    ours, theirs = spools
    # DASCore 0.1 concatenates only spools that are in memory.
    expected = list(work(dc.spool(list(theirs))))
    assert expected
    for one, other in zip(work(ours), expected, strict=True):
        assert_same_patch(one, other)


def test_contents_have_dascores_columns_and_values(spools):
    ours, theirs = (
        spool.select(time=(at(1.5), at(8))).get_contents().sort_values("path") for spool in spools
    )
    # The first is 0.1's, and is always empty.
    shared = [name for name in theirs if name != "experiment_id" and not name.startswith("_")]
    assert set(shared) <= set(ours)
    for name in ("path", "file_format", "station", "dims", "time_min", "time_max", "time_step"):
        assert ours[name].tolist() == theirs[name].tolist()
