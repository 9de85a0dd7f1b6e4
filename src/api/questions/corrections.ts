/** Making, listing and reverting corrections. */

import type { CorrectedValue } from "../../corrections/attr-values.js";
import { invalidInput } from "../../errors.js";
import { ATTR_TYPES } from "../../model/keys.js";
import type { AttrKind } from "../../model/record.js";
import type { Correction } from "../../read/listings/corrections.js";
import { counted, printable } from "../../wording.js";
import type {
  CorrectOptions,
  CorrectResult,
  RevertOptions,
  RevertResult,
} from "../../write/correct.js";
import { REASON, SNAPSHOT } from "./common.js";
import { flag, kind, names, progress, wholeNumber } from "./options.js";
import { type OptionsOf, object, type Question, rows } from "./question.js";

/** Reads `NAME=VALUE`, which may be given again for other names. */
const assignments =
  <Value>(entry: (name: string, text: string) => [string, Value]) =>
  (text: string, earlier: Record<string, Value> = {}): Record<string, Value> => {
    const [, given, valueText] = /^\s*(.+?)\s*=\s*(.*)$/s.exec(text) ?? [];
    if (given === undefined) throw invalidInput("Give a name and a value, as in NAME=VALUE.");
    const [name, value] = entry(given, valueText!);
    if (Object.hasOwn(earlier, name)) throw invalidInput("That name is given twice.");
    return { ...earlier, [name]: value };
  };

/** The name may end in a kind, as in `shot:str`. */
function attrEntry(given: string, text: string): [string, CorrectedValue] {
  const [, name, kind = ""] = /^(.+):(\w+)$/s.exec(given) ?? [];
  return Object.hasOwn(ATTR_TYPES, kind)
    ? [name!, { text, kind: kind as AttrKind }]
    : [given, { text }];
}

const byCoord = kind<Record<string, string>>({
  parse: assignments((name, text) => [name, text]),
  python: { type: "Mapping[str, Any]" },
});

async function withExamples(heading: string, { examples, patches, staleSets }: RevertResult) {
  const { describeChange } = await import("../../render/change-text.js");
  const lines = examples.flatMap(describeChange).map((line) => `  ${printable(line)}`);
  if (patches > examples.length) lines.push(`  and ${counted(patches - examples.length, "other")}`);
  if (staleSets.length > 0) lines.push(`Now stale: ${printable(staleSets.join(", "))}.`);
  return [heading, ...lines].join("\n");
}

const geometryWarning = ({ movedUnderGeometries: ids }: RevertResult) =>
  ids.length > 0 &&
  `It moves channels under geometry ${ids.join(" and ")}. A geometry goes by corrected names and ` +
    "distances, so those channels get other places, or none. If it was set for those that they had, set it again.";

const REVERTING = {
  reason: REASON,
  force: flag("go ahead even if later corrections would then take other patches"),
  dryRun: flag("say what would change"),
  onProgress: progress("Rewriting", "part"),
} satisfies OptionsOf<RevertOptions>;

export const correct = {
  on: "selection",
  name: "correct",
  help: "Mend what the files got wrong, now and in every later scan, without touching them",
  options: {
    attrs: kind<Record<string, CorrectedValue>>({
      flag: "attr",
      parse: assignments(attrEntry),
      python: { type: "Mapping[str, Any]", convert: "attrs($)" },
    })("<name=value>", "set an attr, as in gauge_length=8m or shot:str=7"),
    drop: names("<name>", "take an attr away"),
    shift: byCoord("<coord=amount>", "add to a coord, as in time=-18s"),
    scale: byCoord("<coord=factor>", "multiply a coord, before any shift"),
    withdraw: flag("hide the patches from every reader"),
    ...REVERTING,
    force: flag("shift or scale patches by an amount that another correction has moved them by"),
    reason: { ...REASON, required: true },
  } satisfies OptionsOf<CorrectOptions>,
  result: object("CorrectResult"),
  warnings: (result: CorrectResult) => [
    geometryWarning(result),
    !result.skipped &&
      result.patches === 0 &&
      "It changes no patch that is indexed now, but it holds for those to come.",
    result.cutPatches > 0 &&
      `The range cuts through ${counted(result.cutPatches, "patch")}. A correction takes each patch whole.`,
  ],
  command: {
    heading: "Write",
    examples: [
      "correct archive time=2024-03-01..2024-03-03 --shift time=-18s --reason 'GPS time'",
      "correct archive 'source_path=north/*' --attr station=N1 --reason 'Field log'",
    ],
    says(result: CorrectResult, { dryRun, withdraw }: CorrectOptions) {
      const { id, version } = result;
      if (result.skipped) return `Nothing was changed: that is correction ${id} already.`;
      const amount = counted(result.patches, "patch");
      const heading = dryRun
        ? `Would ${withdraw ? "withdraw" : "change"} ${amount}.`
        : `Correction ${id} ${withdraw ? "withdrew" : "changed"} ${amount}, as version ${version}.`;
      return withExamples(heading, result);
    },
  },
} as const satisfies Question;

const parent = {
  name: "corrections",
  help: "List corrections, and take one back",
  example: "corrections list archive",
};

export const corrections = {
  on: "index",
  name: "corrections",
  help: "List the corrections, in force or reverted, in the order in which they apply",
  options: { asOf: SNAPSHOT.asOf },
  result: rows<Correction>("Correction", {
    id: "int",
    status: "str",
    reason: "str",
    selectors: "json",
    changes: "json",
    patches: "int",
    time: "time",
    version: "int",
    reverted: "time",
    reverted_version: "int",
    revert_reason: "str",
  }),
  route: true,
  command: {
    parent,
    name: "list",
    heading: "Write",
    examples: ["corrections list archive --format csv"],
  },
} as const satisfies Question;

export const revertCorrection = {
  on: "index",
  name: "revertCorrection",
  help: "Leave every patch as it would have been without a correction",
  arguments: { id: wholeNumber("<id>", "the correction's id") },
  options: REVERTING,
  result: object("RevertResult"),
  warnings: (result: RevertResult) => [geometryWarning(result)],
  command: {
    parent,
    name: "revert",
    heading: "Write",
    examples: ["corrections revert archive 2"],
    says(result: RevertResult, { dryRun }: RevertOptions) {
      const { id, version } = result;
      if (result.skipped) return `Correction ${id} is reverted already.`;
      const amount = counted(result.patches, "patch");
      const heading = dryRun
        ? `Would change ${amount}.`
        : `Reverted correction ${id}, which changed ${amount}, as version ${version}.`;
      return withExamples(heading, result);
    },
  },
} as const satisfies Question;
