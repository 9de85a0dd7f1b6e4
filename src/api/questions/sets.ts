/** Sets: what was made from what. */
import { invalidInput } from "../../errors.js";
import type { ConditionNode } from "../../read/listings/conditions.js";
import type { SetDetail, SetInfo } from "../../read/sets/sets.js";
import { counted, printable, quoted } from "../../wording.js";
import type { AddToSetResult } from "../../write/add-to-set.js";
import type { NewSet } from "../../write/sets.js";
import type { InvalidateResult, NewSetResult, SetOptions } from "../options.js";
import { REASON } from "./common.js";
import { flag, kind, names, repeated, text, WARNINGS, when, wholeNumber } from "./options.js";
import { type OptionsOf, object, type Question, row, rows } from "./question.js";

const parent = {
  name: "sets",
  help: "Record what was made from what, and withdraw what proves wrong",
  example: "sets list archive --format tree",
};

function parseJsonObject(text: string): object {
  let isExact = true;
  let parsed: unknown;
  try {
    parsed = JSON.parse(text, (_, value) => {
      if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) isExact = false;
      return value;
    });
  } catch {}
  if (!isExact) throw invalidInput("A number is too large to keep exactly. Put it in quotes.");
  if (typeof parsed === "object" && parsed !== null) return parsed;
  throw invalidInput(`Give a JSON object, such as '{"max_lag": 5}'.`);
}

/** A `NewSet` with nothing nested, as options are. */
interface FlatSet extends Omit<NewSet, "analyser" | "sources"> {
  sources?: string[];
  baseUri?: string;
  analyser?: string;
  analyserVersion?: string;
  parameters?: object;
}

export const createSet = {
  on: "index",
  name: "createSet",
  help: "Record a new set, with the sets and the sources that it derives from",
  arguments: { name: text("<name>", "the new set's name") },
  options: {
    matching: repeated(
      "<selectors...>",
      "take every source with no set that matches selectors such as station=A, now and later",
    ),
    inputs: names("<sets>", "the sets that it derives from", { flag: "from" }),
    sources: repeated("<path>", "a source that it derives from; may be given again", {
      flag: "source",
    }),
    baseUri: text("<uri>", "the base_uri of those sources, if they have one"),
    analyser: text("<name>", "the program that makes it"),
    analyserVersion: text("<version>", "that program's version"),
    parameters: kind<object>({ parse: parseJsonObject, python: { type: "Any" } })(
      "<json>",
      "that program's settings, as a JSON object",
    ),
  } satisfies OptionsOf<Omit<FlatSet, "name">>,
  check({ analyser, analyserVersion, parameters, baseUri, sources }: FlatSet) {
    if (analyser === undefined && (analyserVersion ?? parameters) !== undefined) {
      throw invalidInput(
        "--analyser-version and --parameters describe an analyser. Add --analyser.",
      );
    }
    if (baseUri !== undefined && !sources?.length) {
      throw invalidInput("--base-uri says where the input sources are. Add --source.");
    }
  },
  prepare: ({ analyser, analyserVersion, parameters, baseUri, sources, ...rest }: FlatSet) => [
    {
      ...rest,
      analyser:
        analyser === undefined
          ? undefined
          : { name: analyser, version: analyserVersion, parameters },
      sources: sources?.map((sourcePath) => ({ baseUri, sourcePath })),
    } satisfies NewSet,
  ],
  result: object("NewSetResult"),
  command: {
    parent,
    name: "create",
    heading: "Provenance",
    examples: [
      "sets create archive raw --matching 'source_path=raw/*'",
      `sets create archive xcorr --from raw --analyser noisepy --parameters '{"lag": 5}'`,
    ],
    // A first set has to exist before the first batch that goes into it.
    creates: ({ inputs, sources }: FlatSet) => !inputs && !sources,
    says: ({ version }: NewSetResult, { name }: FlatSet) =>
      `Created the set ${quoted(name)} as version ${version}.`,
  },
} as const satisfies Question;

const name = text("<name>", "the set");

interface Named {
  name: string;
  dryRun?: boolean;
}

export const addToSet = {
  on: "selection",
  name: "addToSet",
  help: "Put each whole source that has a matching patch in a set, with no rescan",
  arguments: { name },
  options: { dryRun: flag("say what would be added") },
  result: object("AddToSetResult"),
  command: {
    parent,
    name: "add",
    heading: "Provenance",
    examples: ["sets add archive raw 'source_path=2024/*'"],
    says({ version, sources, patches }: AddToSetResult, { name, dryRun }: Named) {
      const set = `the set ${quoted(name)}`;
      if (sources === 0) return `No patch outside ${set} matches, so there is nothing to add.`;
      const amount = `${counted(sources, "source")} (${counted(patches, "patch")}) to ${set}`;
      return dryRun ? `Would add ${amount}.` : `Added ${amount} as version ${version}.`;
    },
  },
} as const satisfies Question;

const READING_SETS = {
  asOf: when("<when>", "as at this version, time or tag, even one that vacuum has removed"),
  onWarning: WARNINGS,
} satisfies OptionsOf<SetOptions>;

export const sets = {
  on: "index",
  name: "sets",
  help: "List every set, valid or not, with its status and counts",
  options: READING_SETS,
  result: rows<SetInfo>("SetInfo", {
    name: "str",
    status: "str",
    patches: "int",
    observations: "int",
    analyser: "str",
    analyser_version: "str",
    parameters: "json",
    inputs: "json",
    outputs: "json",
    matching: "json",
    input_sources: "int",
    stale_inputs: "json",
    stale_sources: "int",
    stale_corrections: "json",
    outdated_windows: "int",
    created: "time",
    created_version: "int",
    invalidated: "time",
    invalidated_version: "int",
    cause: "str",
    reason: "str",
  }),
  route: true,
  command: {
    parent,
    name: "list",
    heading: "Provenance",
    formats: ["tree", "mermaid"],
    examples: ["sets list archive --as-of 2024-06-01", "sets list archive --format mermaid"],
  },
} as const satisfies Question;

export const describeSet = {
  on: "index",
  name: "describeSet",
  help: "Show one set, what it was made from, and what was made from it",
  arguments: { name },
  options: {
    ...READING_SETS,
    depth: wholeNumber("<n>", "follow the lineage only this many steps each way"),
  },
  result: row<SetDetail>("SetDetail", {
    ...sets.result.columns,
    sources: "json",
    lost_sources: "json",
    corrections: "json",
    ancestors: "json",
    descendants: "json",
  }),
  route: true,
  command: {
    parent,
    name: "show",
    heading: "Provenance",
    formats: ["tree", "mermaid"],
    examples: ["sets show archive xcorr --format mermaid"],
  },
} as const satisfies Question;

export const invalidateSet = {
  on: "index",
  name: "invalidateSet",
  help: "Hide a set, and all that derives from it, from every reader and for good",
  arguments: { name },
  options: { reason: REASON, dryRun: flag("list the sets that would become invalid") },
  result: object("InvalidateResult"),
  command: {
    parent,
    name: "invalidate",
    heading: "Provenance",
    examples: ["sets invalidate archive raw --reason 'clock drift'"],
    says({ version, invalidated }: InvalidateResult, { name, dryRun }: Named) {
      if (invalidated.length === 0) return `The set ${quoted(name)} is invalid already.`;
      const sets = counted(invalidated.length, "set");
      const heading = dryRun
        ? `Would invalidate ${sets}:`
        : `Invalidated ${sets} as version ${version}:`;
      return [heading, ...invalidated.map(printable)].join("\n  ");
    },
  },
} as const satisfies Question;

export const conditions = {
  on: "selection",
  name: "conditions",
  help: "Count the matching observations as a tree, with shares among siblings",
  result: rows<ConditionNode>("ConditionNode", {
    condition: "str",
    parent: "str",
    count: "int",
    own_count: "int",
    share: "float",
  }),
  command: {
    heading: "Provenance",
    examples: ["conditions archive set=qc station=ARM1 time=2024-01-01..2024-02-01"],
  },
} as const satisfies Question;
