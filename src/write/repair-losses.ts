/** What a repair cannot get back from the archive, as far as the log can tell. */
import type { Snapshot } from "../catalog/snapshot.js";
import { boundsOf, countOf, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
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

function appendedRecords(part: PartEntry): string | undefined {
  const [least, most] = (boundsOf(part, schemaOf(part).get("batch")!) ?? [0n, 1n]) as bigint[];
  const isOneBatch = least === most;
  const known =
    isOneBatch && isAppended(least!) ? part.rows : part.rows - countOf(part, "mtime_ns");
  if (known > 0)
    return `At least ${counted(known, "record")} came from appends: append those again.`;
  return isOneBatch ? undefined : "If any of its records came from appends, append those again.";
}

function lossesOfPart(part: PartEntry, { invalidSets }: Snapshot): (string | undefined | false)[] {
  const [sets, observations] = [setsOf(part), countOf(part, "condition")];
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

export function describeDropped(entry: PartEntry, snapshot: Snapshot): DroppedFile {
  const losses = snapshot.retractions.includes(entry)
    ? ["The sources that it removed come back: run `reconcile`, or `remove` them again."]
    : lossesOfPart(entry, snapshot);
  return {
    file: entry.file,
    rows: entry.rows,
    firstPath: entry.paths[0]![0],
    lastPath: entry.paths.at(-1)![1],
    losses: losses.filter((loss) => typeof loss === "string"),
  };
}
