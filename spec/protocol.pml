/*
 * The commit, vacuum and trimming rules of log.md, for the model checker Spin.
 * `npm run test:model` checks every scenario, and then takes each rule out and expects a fault.
 *
 * Each request to the store is one step, so a process may stall between any two, for any time, or
 * for ever, which is a crash. Finding the latest snapshot is one step; `reader` checks the steps of
 * loading one. A segment has two versions, and any that is complete may be trimmed. Times are
 * version numbers. Keys, sets, scans and an index that is made again are left to the simulation.
 */

/* Scenarios: the processes that run together. */
#define COMMITS 1  /* an appender with failing requests, and two compactors */
#define VACUUMS 2  /* an appender, a compactor, a tagger and a vacuum */
#define STALLS 3   /* an appender with a failing request, a trimming vacuum, and other commits */
#define READS 4    /* a reader, an appender, a trimming vacuum, and other commits */
#define TRIMS 5    /* two trimming vacuums, a tagger, and other commits */

/* Rules, each with a scenario that goes wrong without it. */
#define READ_BACK 1        /* COMMITS: when the slot is taken, read it and compare ids */
#define SAME_SLOT 2        /* COMMITS: after a timeout, send the same commit to the same slot */
#define REMOVE_LIVE 3      /* COMMITS: on every attempt, remove only what is live */
#define CUT_OFF 4          /* VACUUMS: on every attempt, add no part from before the cut-off */
#define COMMIT_FIRST 5     /* VACUUMS: vacuum commits before it deletes */
#define SPARE_AGAIN 6      /* VACUUMS: after a lost race, vacuum spares what it missed */
#define SPARE_TAGS 7       /* VACUUMS: vacuum spares tagged snapshots */
#define TAG_RETAINED 8     /* VACUUMS: on every attempt, tag only a retained snapshot */
#define WRITER_LOOKS 9     /* STALLS: after filling a slot, look for its history */
#define READER_LOOKS 10    /* READS: after reading a slot, look for its history */
#define HISTORY_FIRST 11   /* STALLS: create the history before emptying a slot */
#define PACK_FIRST 12      /* STALLS: create the pack before the history */
#define WRITE_BASE 13      /* TRIMS: write the checkpoint that a needed segment starts from */
#define KEEP_BASE 14       /* TRIMS: delete no checkpoint that starts a needed segment */
#define KEEP_TAG_PACKS 15  /* TRIMS: a segment with a tagged version is needed */

byte scenario, without;
#define RULE(name) (without != name)

#define VERSIONS 8
#define SEGMENTS 4
#define JOBS 5
#define SEGMENT(v) ((v) / 2)
#define BIT(n) (1 << (n))
#define OTHER 9 /* the id of a commit by none of the jobs */
#define NO_TAG 0

/* The store. A slot holds the id of a commit, or 0. Job n has id n, and writes part n. */
byte slot[VERSIONS];
bool history[SEGMENTS], pack[SEGMENTS], checkpoint[SEGMENTS];
byte stored = BIT(0);
byte created[JOBS];

/* What really happened: the first commit in each slot, and the snapshot that it made. */
typedef Snapshot { byte id, live, oldest, cutoff, tag }
Snapshot truth[VERSIONS];
byte latest = 1;
byte compacted; /* the parts that hold the rows of part 0 again */

/* Each job's commit, the slot that it is for, and a request of its own that may yet land. */
Snapshot draft[JOBS];
byte target[JOBS], late[JOBS], landed[JOBS];

hidden byte i, s, isLoadable, copies;

#define RETAINED(v, at) ((v) >= truth[at].oldest || ((v) == truth[at].tag && (v) != NO_TAG))
#define TAGGED(segment, at) (truth[at].tag != NO_TAG && (segment) == SEGMENT(truth[at].tag))
#define NEEDED(segment, at) ((segment) >= SEGMENT(truth[at].oldest) || (RULE(KEEP_TAG_PACKS) && TAGGED(segment, at)))
#define IS_THERE(v) ((v) > latest || slot[v] == truth[v].id)
#define READABLE(segment) (history[segment] -> pack[segment] : (IS_THERE(2 * (segment)) && IS_THERE(2 * (segment) + 1)))

inline findLoadable(segment) {
  s = segment;
  do
  :: READABLE(s) && !checkpoint[s] && s > 0 -> s--
  :: else -> break
  od;
  isLoadable = READABLE(s)
}

/* Every retained snapshot can be loaded and has its parts, and no rows are there twice. */
inline checkIndex() {
  for (i : 0 .. latest) {
    if
    :: RETAINED(i, latest) ->
      findLoadable(SEGMENT(i));
      assert(isLoadable);
      assert((truth[i].live & ~stored) == 0)
    :: else
    fi
  }
  copies = truth[latest].live & (compacted | BIT(0));
  assert(copies != 0 && (copies & (copies - 1)) == 0)
}

inline copy(to, from) {
  to.live = from.live; to.oldest = from.oldest; to.cutoff = from.cutoff; to.tag = from.tag
}

/* Create if absent. In a slot that vacuum has emptied, that succeeds and commits nothing. */
inline create(job, v) {
  if
  :: slot[v] == 0 ->
    slot[v] = job;
    if
    :: v > latest ->
      assert(v == latest + 1 && v == target[job]);
      latest = v; truth[v].id = job; copy(truth[v], draft[job]);
      landed[job]++;
      assert(landed[job] == 1);
      checkIndex()
    :: else
    fi
  :: else
  fi
}

inline begin() {
  base = latest; target[me] = base + 1; copy(draft[me], truth[base])
}

/* Values that will not be used again would only multiply the states. */
inline forget() {
  base = 0; target[me] = 0; copy(draft[me], truth[0])
}

/* Tries for one slot until it knows whose that is. `faults` requests may fail. */
inline publish() {
  do
  :: d_step { isCreated = slot[target[me]] == 0; create(me, target[me]) };
    d_step { isOurs = isCreated || (RULE(READ_BACK) && slot[target[me]] == me) };
    atomic {
      if
      :: history[SEGMENT(target[me])] && (RULE(WRITER_LOOKS) || !isCreated) ->
        isOurs = truth[target[me]].id == me
      :: else
      fi;
      /* What a job is told is what happened. */
      assert(isOurs == (landed[me] == 1));
      isCreated = false; view = (isOurs -> target[me] : 0); forget(); break
    }
  :: atomic {
      faults > 0 -> faults--;
      if
      :: skip /* The request was lost, */
      :: d_step { create(me, target[me]) } /* or its answer was, */
      :: late[me] == 0 -> late[me] = target[me] /* or it is still on its way. */
      fi;
      if
      :: !RULE(SAME_SLOT) -> break
      :: else
      fi
    }
  od
}

proctype network(byte job) {
end:
  d_step { late[job] > 0 -> create(job, late[job]); late[job] = 0 }
}

/* Adds a part. A compactor's takes the place of part 0. */
proctype writer(byte me, faults; bool compacts) {
  byte base, view; bool isCreated, isOurs;
  d_step { created[me] = latest + 1; compacted = compacted | (compacts -> BIT(me) : 0) };
  stored = stored | BIT(me);
  do
  :: atomic {
      begin(); draft[me].live = (draft[me].live | BIT(me)) & ~compacts;
      if
      :: isOurs ||
        (RULE(REMOVE_LIVE) && compacts && !(truth[base].live & BIT(0))) ||
        (RULE(CUT_OFF) && created[me] <= truth[base].cutoff) -> forget(); break
      :: else
      fi
    };
    publish()
  od
}

proctype tagger(byte me) {
  byte base, view, faults, v; bool isCreated, isOurs;
  atomic { select (v : 1 .. latest) };
  do
  :: atomic {
      begin(); draft[me].tag = v;
      if
      :: isOurs || (RULE(TAG_RETAINED) && !RETAINED(v, base)) -> forget(); v = 0; break
      :: else
      fi
    };
    publish()
  od
}

/* Commits that change nothing, and only move the log on. */
proctype others(byte count) {
end:
  do
  :: d_step {
      count > 0 -> count--; latest++;
      slot[latest] = OTHER; truth[latest].id = OTHER; copy(truth[latest], truth[latest - 1])
    }
  od
}

/* Loading it may fail only if another vacuum has given it up, and then this one stops. */
inline ensureCheckpoint(segment) {
  atomic {
    if
    :: RULE(WRITE_BASE) && segment > 0 && !checkpoint[segment] ->
      d_step { findLoadable(segment); isOurs = isLoadable };
      if
      :: !isOurs -> assert(truth[latest].oldest > truth[view].oldest); goto done
      :: else
      fi
    :: else -> isOurs = false
    fi
  };
  d_step { checkpoint[segment] = checkpoint[segment] || isOurs; isOurs = false }
}

inline emptySlots(segment) {
  d_step { slot[2 * segment] = (segment == 0 -> slot[0] : 0); checkIndex() };
  d_step { slot[2 * segment + 1] = 0; checkIndex() }
}

inline planVacuum() {
  begin();
  draft[me].oldest = (oldest > truth[base].oldest -> oldest : truth[base].oldest);
  for (i : 0 .. base) {
    if
    :: (RULE(SPARE_AGAIN) || !hasSpared) &&
      (i >= draft[me].oldest || (RULE(SPARE_TAGS) && i == truth[base].tag)) ->
      garbage = garbage & ~truth[i].live
    :: else
    fi
  }
  hasSpared = true;
  for (i : 0 .. JOBS - 1) {
    if
    :: (garbage & BIT(i)) && created[i] > draft[me].cutoff -> draft[me].cutoff = created[i]
    :: else
    fi
  }
  stored = stored & ~(RULE(COMMIT_FIRST) -> 0 : garbage);
  checkIndex()
}

proctype vacuum(byte me; bool trims) {
  byte base, view, faults, oldest, garbage, segment; bool isCreated, isOurs, hasSpared;
  atomic { select (oldest : truth[latest].oldest .. latest) };
  garbage = stored;
  do
  :: atomic { isOurs -> break }
  :: atomic {
      !isOurs -> d_step { planVacuum() };
      if
      :: draft[me].oldest == truth[base].oldest && draft[me].cutoff == truth[base].cutoff ->
        view = base; forget(); break
      :: else
      fi
    };
    publish()
  od;
  atomic {
    oldest = 0; isOurs = false;
    d_step { stored = stored & ~garbage; garbage = 0; checkIndex() };
    if
    :: !trims -> goto done
    :: else
    fi
  };

  ensureCheckpoint(SEGMENT(truth[view].oldest));
  ensureCheckpoint(SEGMENT(truth[view].tag));
  do
  :: atomic { segment == SEGMENT(view) -> segment = 0; break }
  :: atomic { segment < SEGMENT(view) && history[segment] -> segment++ }
  :: atomic {
      /* With no history, the slots hold what was committed. */
      segment < SEGMENT(view) && !history[segment] -> assert(READABLE(segment))
    };
    pack[segment] = pack[segment] || (RULE(PACK_FIRST) && NEEDED(segment, view));
    atomic {
      if
      :: !RULE(HISTORY_FIRST) -> emptySlots(segment)
      :: else
      fi;
      d_step { history[segment] = true; checkIndex() };
      pack[segment] = pack[segment] || (!RULE(PACK_FIRST) && NEEDED(segment, view));
      segment++
    }
  od;
  do
  :: segment < SEGMENT(view) ->
    emptySlots(segment);
    d_step {
      pack[segment] = pack[segment] && NEEDED(segment, view);
      checkpoint[segment] = checkpoint[segment] && NEEDED(segment, view);
      segment++; checkIndex()
    }
  :: atomic {
      segment == SEGMENT(view) ->
      for (i : SEGMENT(truth[view].oldest) + 1 .. SEGMENTS - 1) {
        checkpoint[i] = checkpoint[i] && RULE(KEEP_BASE)
      }
      skip; d_step { checkIndex() }; break
    }
  od;
done:
  atomic { view = 0; segment = 0 }
}

/* Reads one commit of a retained snapshot. It gets the right one, or learns that vacuum overtook it. */
proctype reader() {
  byte v, id;
  atomic { select (v : truth[latest].oldest .. latest) };
  id = slot[v];
  if
  :: history[SEGMENT(v)] && (RULE(READER_LOOKS) || id == 0) ->
    assert(pack[SEGMENT(v)] || !RETAINED(v, latest))
  :: else -> assert(id == truth[v].id)
  fi
}

init {
  atomic {
    /* Read when it runs, so that one compiled checker serves every case. */
    c_code { now.scenario = atoi(getenv("SCENARIO")); now.without = atoi(getenv("WITHOUT")); };
    slot[0] = OTHER; truth[0].id = OTHER;
    slot[1] = OTHER; truth[1].id = OTHER; truth[1].live = BIT(0); created[0] = 1;
    if
    :: scenario == COMMITS ->
      run writer(1, 2, false); run network(1); run writer(2, 0, true); run writer(3, 0, true)
    :: scenario == VACUUMS ->
      run writer(1, 0, false); run writer(2, 0, true); run tagger(3); run vacuum(4, false)
    :: scenario == STALLS ->
      run writer(1, 1, false); run network(1); run vacuum(2, true); run others(3)
    :: scenario == READS ->
      run writer(1, 0, false); run reader(); run vacuum(2, true); run others(2)
    :: scenario == TRIMS ->
      run vacuum(1, true); run vacuum(2, true); run tagger(3); run others(1)
    fi
  }
}
