/** What a repair cannot get back from the archive, as far as the log can tell. */

import { correctionsInForce } from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { pathsOverlap } from "../encode/paths.js";
import { boundsOf, countOf, schemaOf } from "../encode/schema.js";
import type { PartEntry, SetRange } from "../encode/summary.js";
import { invalidInput } from "../errors.js";
import { parseSelector } from "../read/selectors/parse.js";
import { counted, quoted } from "../wording.js";
import { isAppended } from "./batch-numbers.js";
import { setsOf } from "./staged-parts.js";

export interface DroppedFile {
  /** Its key in the index. */
  file: string;
  rows: number;
  /** The first and last path that it named. */
  firstPath: string;
  lastPath: string;
  /** What `update` will not bring back, in sentences. */
  losses: string[];
}

export function appendedRecords(part: PartEntry): string | undefined {
  const [least, most] = (boundsOf(part, schemaOf(part).get("batch")!) ?? [0n, 1n]) as bigint[];
  const isOneBatch = least === most;
  const known =
    isOneBatch && isAppended(least!) ? part.rows : part.rows - countOf(part, "mtime_ns");
  if (known > 0)
    return `At least ${counted(known, "record")} came from appends: append those again.`;
  return isOneBatch ? undefined : "If any of its records came from appends, append those again.";
}

/** The sets of a part's sources, if the log says which has which. */
function knownRanges(part: PartEntry): readonly SetRange[] | undefined {
  if (part.setRanges) return part.setRanges;
  const [sets, bases] = [setsOf(part), schemaOf(part).get("base_uri")];
  const [baseUri, lastBase] = ((bases && boundsOf(part, bases)) || []) as string[];
  const hasOneBase =
    !bases || (countOf(part, "base_uri") === part.rows && baseUri && baseUri === lastBase);
  const hasOneSet = sets.length === 1 && countOf(part, "set") === part.rows && hasOneBase;
  if (sets.length > 0 && !hasOneSet) return undefined;
  return part.paths.map(([first, last]) => ({ set: sets[0], baseUri, first, last }));
}

const contradict = (a: SetRange, b: SetRange): boolean =>
  a.set !== b.set &&
  a.baseUri === b.baseUri &&
  pathsOverlap([[a.first, a.last]], [[b.first, b.last]]);

/** Ranges that cover the lost parts' paths, and the parts whose sources they cannot put back in their sets. */
export function lostRanges(parts: readonly PartEntry[]) {
  const known = parts.map(knownRanges);
  const all = known.flatMap((ranges) => ranges ?? []);
  const unknown = new Set<PartEntry>();
  const ranges = parts.flatMap((part, at): readonly SetRange[] => {
    const own = known[at];
    if (own && !own.some((range) => all.some((other) => contradict(range, other)))) return own;
    if (setsOf(part).length > 0) unknown.add(part);
    return part.paths.map(([first, last]) => ({ first, last }));
  });
  return { ranges, unknown };
}

/** Without their sets, the sources would come back uncorrected, or visible though invalid. */
export function checkSetsMayGo(parts: Iterable<PartEntry>, snapshot: Snapshot): void {
  const rule = correctionsInForce(snapshot).find(({ rule }) =>
    rule.selectors.some((text) => parseSelector(text).name === "set"),
  );
  for (const part of parts) {
    const invalid = setsOf(part).find((set) => snapshot.invalidSets.has(set));
    if (!rule && invalid === undefined) continue;
    const harm = rule
      ? `correction ${rule.id}, which selects by set, would no longer take them`
      : `those of the invalid ${quoted(invalid!)} would be visible again`;
    throw invalidInput(
      `The log cannot tell which set each source of ${part.file} was in, so after a repair ${harm}. ` +
        "Restore that file from a copy; or repair with --force, run `update`, and put the sources " +
        "back with `sets add`. Nothing was changed.",
    );
  }
}

function lossesOfPart(part: PartEntry, { invalidSets }: Snapshot, losesSets: boolean) {
  const [sets, observations] = [losesSets ? setsOf(part) : [], countOf(part, "condition")];
  const invalid = sets.filter((set) => invalidSets.has(set));
  return [
    appendedRecords(part),
    observations > 0 && `It held ${counted(observations, "observation")}, which no scan can find.`,
    sets.length > 0 &&
      `Its sources leave ${sets.map(quoted).join(", ")}: put them back with \`update --set\` or \`sets add\`.`,
    invalid.length > 0 &&
      `Those of the invalid ${invalid.map(quoted).join(", ")} will be visible again: withdraw them with \`correct\`.`,
    countOf(part, "base_uri") > 0 && "Some of its sources need `update --base-uri`.",
  ];
}

export function describeDropped(
  entry: PartEntry,
  snapshot: Snapshot,
  losesSets: boolean,
): DroppedFile {
  const losses = snapshot.retractions.includes(entry)
    ? ["The sources that it removed come back: run `reconcile`, or `remove` them again."]
    : lossesOfPart(entry, snapshot, losesSets);
  return {
    file: entry.file,
    rows: entry.rows,
    firstPath: entry.paths[0]![0],
    lastPath: entry.paths.at(-1)![1],
    losses: losses.filter((loss) => typeof loss === "string"),
  };
}
