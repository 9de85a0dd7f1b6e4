/** Corrections as plain data. */
import {
  type CorrectionRecord,
  correctionsOf,
  type Rule,
} from "../../catalog/features/corrections.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { Nanoseconds } from "../../model/record.js";
import { formatDuration, formatTime } from "../../model/time.js";

export interface Correction {
  id: number;
  status: "active" | "reverted";
  reason: string;
  selectors: string[];
  /** In words, such as `shift time=-18s`. */
  changes: string[];
  /** How many indexed patches it changed when it was made. */
  patches: number;
  time: Nanoseconds;
  version: number;
  reverted: Nanoseconds | null;
  reverted_version: number | null;
  revert_reason: string | null;
}

function spellValue({ kind, value, units }: Rule["attrs"][number]): string {
  if (kind === "time") return formatTime(BigInt(value));
  if (kind === "duration") return formatDuration(BigInt(value));
  return units === undefined ? value : `${value} ${units}`;
}

const changesOf = ({ attrs, drop, scale, shift, withdraw }: Rule): string[] => [
  ...attrs.map((attr) => `set ${attr.name}=${spellValue(attr)}`),
  ...drop.map((name) => `drop ${name}`),
  ...scale.map(({ coord, factor }) => `scale ${coord}=${factor}`),
  ...shift.map(({ coord, amount }) => `shift ${coord}=${amount}`),
  ...(withdraw ? ["withdraw"] : []),
];

const toCorrection = ({ id, rule, made, reverted }: CorrectionRecord): Correction => ({
  id,
  status: reverted ? "reverted" : "active",
  reason: made.reason ?? "",
  selectors: [...rule.selectors],
  changes: changesOf(rule),
  patches: made.patches,
  time: made.timeNs,
  version: made.version,
  reverted: reverted?.timeNs ?? null,
  reverted_version: reverted?.version ?? null,
  revert_reason: reverted?.reason ?? null,
});

/** All corrections, including reverted ones, in the order in which they apply. */
export const listCorrections = (snapshot: Snapshot): Correction[] =>
  correctionsOf(snapshot).map(toCorrection);

/** The corrections that have changed a set's inputs since it was made, or whose revert has. */
export const correctionsSince = (snapshot: Snapshot, set: string): Correction[] =>
  correctionsOf(snapshot)
    .filter(({ made, reverted }) => (reverted ?? made).staleSets.includes(set))
    .map(toCorrection);
