/** What a scan should write: decided on the index that it compared, less what others have claimed since. */
import type { Model, Source } from "./model.js";
import type { Scan } from "./schedule.js";

/** Every scan writes what it scanned, and `rebuild` drops in that commit. `reconcile` then drops and renames. */
export type Step = "drop" | "scan";

interface Effect {
  written: Record<string, Source>;
  dropped: string[];
}

const isInvalid = ({ sets }: Model, set?: string) => set !== undefined && !sets[set]!.valid;

const invalidIn = ({ sets }: Model) => Object.values(sets).filter((set) => !set.valid).length;

export const setOf = (source?: Source) => source?.set ?? source?.kept?.set;

export const isFrozen = (model: Model, source: Source) =>
  Boolean(source.isObservation) || isInvalid(model, setOf(source));

/** The old path of each new file that has the stamp of one source only, which has gone. */
function renamesIn(compared: Model, { kind, files, shard }: Scan): Map<string, string> {
  const looksForGone =
    kind !== "update" || (!shard && Object.values(compared.sets).some((set) => !set.valid));
  const renames = new Map<string, string>();
  for (const [path, stamp] of looksForGone ? Object.entries(files) : []) {
    const alike = Object.keys(compared.sources).filter(
      (old) => compared.sources[old]!.stamp === stamp,
    );
    if (!compared.sources[path] && alike.length === 1 && !(alike[0]! in files)) {
      renames.set(path, alike[0]!);
    }
  }
  return renames;
}

function planned(compared: Model, scan: Scan, step: Step, mark: string): Effect {
  const { sources } = compared;
  const renames = renamesIn(compared, scan);
  const written: Effect["written"] = {};
  for (const [path, stamp] of Object.entries(scan.files)) {
    const old = sources[renames.get(path) ?? path];
    const own = sources[path];
    const leavesInvalidSet =
      scan.set && own?.stamp !== undefined && own.stamp !== stamp && !own.isObservation;
    if (old && isFrozen(compared, old) && !leavesInvalidSet) continue;
    const isFollowed = scan.kind === "reconcile" && renames.has(path);
    if (isFollowed !== (step === "drop")) continue;
    if (scan.kind !== "rebuild" && sources[path]?.stamp === stamp) continue;
    written[path] = isFollowed
      ? { ...old!, batch: mark }
      : { mark, batch: mark, patches: 1, stamp, set: (own && scan.set) ?? setOf(old) ?? scan.set };
  }
  const drops = scan.kind === (step === "drop" ? "reconcile" : "rebuild");
  return {
    written,
    dropped: drops ? Object.keys(sources).filter((path) => !(path in scan.files)) : [],
  };
}

/** No scan may take a source out of a set that it has joined since. */
function withLaterSets(compared: Model, now: Model): Model {
  const sources = Object.entries(compared.sources).map(([path, source]) => {
    const later = now.sources[path];
    return [path, later?.batch === source.batch ? { ...source, set: setOf(later) } : source];
  });
  return { ...compared, sources: Object.fromEntries(sources) };
}

/** What the step does if it commits when the index is `now`. */
export function effectOf(
  compared: Model,
  now: Model,
  scan: Scan,
  step: Step,
  mark: string,
): Effect {
  const { written, dropped } = planned(withLaterSets(compared, now), scan, step, mark);
  const isClaimed = (path: string) => {
    const source = now.sources[path];
    const before = compared.sources[path];
    if (!source || source.batch !== before?.batch) return Boolean(source);
    const leavesInvalidSet =
      path in written && isFrozen(compared, before) && invalidIn(now) === invalidIn(compared);
    return isFrozen(now, source) && !leavesInvalidSet;
  };
  return {
    written: Object.fromEntries(
      Object.entries(written).filter(([path, { set }]) => !isClaimed(path) && !isInvalid(now, set)),
    ),
    dropped: dropped.filter((path) => now.sources[path] && !isClaimed(path)),
  };
}

export const pathsIn = ({ written, dropped }: Effect) => [...Object.keys(written), ...dropped];
