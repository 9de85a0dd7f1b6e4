/** Options that questions on several subjects share. */
import { invalidInput } from "../../errors.js";
import type { Encodings } from "../../model/types.js";
import type { WindowQuery } from "../../read/windows.js";
import type { SessionRules } from "../../sessions/rules.js";
import type { WindowFileOptions } from "../../tables/read/windows.js";
import type { AccessOptions, SnapshotOptions } from "../options.js";
import {
  choice,
  duration,
  durationText,
  flag,
  kind,
  location,
  names,
  parseNames,
  repeated,
  tableFile,
  text,
  when,
} from "./options.js";
import type { OptionsOf } from "./question.js";

export const INDEX = location(
  "<index>",
  "an index, or an archive that holds one; a folder, s3:// or https:// URL",
);

/** Every command has its own flags for these. */
export const ACCESS = {
  anonymous: flag("send no credentials, for a public bucket", { flag: false }),
  requesterPays: flag("accept the charges of a requester-pays bucket", { flag: false }),
} satisfies OptionsOf<AccessOptions>;

export const SNAPSHOT = {
  asOf: when("<when>", "read the index as it was at this version, time or tag"),
  includeInvalid: flag("also read the patches of invalid sets"),
  uncorrected: flag("read the files' own values, and the patches that are withdrawn"),
} satisfies OptionsOf<SnapshotOptions>;

/** For a command that can read several indexes as one. */
export const ALSO = repeated("<index>", "read this index too; may be given again");

export const REASON = text("<text>", "why, for the record");

function parseSteps(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw invalidInput("Give a number of steps, such as 1.5. For a time, use --max-gap.");
}

export const SESSION_RULES = {
  by: names("<attrs>", "tell streams apart by these attrs, not by the usual ones", {
    // `--by ''` names no attrs at all.
    parse: (text, earlier) => parseNames(text, earlier).filter(Boolean),
  }),
  tolerance: kind<number>({
    parse: parseSteps,
    schema: { type: "number" },
    python: { type: "float" },
  })("<steps>", "how many steps after the latest sample a patch may start (default: 1.5)"),
  maxGap: duration("<length>", "join across gaps up to this long, such as 5s"),
} satisfies OptionsOf<SessionRules>;

/** How to read the times in a table that a user brings. */
export const TIME_SPELLING = {
  dateOrder: choice(["dmy", "mdy"], "<order>", "for dates such as 01/02/2024", {
    schema: undefined,
  }),
  timeUnit: choice(
    ["s", "ms", "us", "ns"],
    "<unit>",
    "for times and durations that are bare numbers",
    { schema: undefined },
  ),
} satisfies OptionsOf<WindowFileOptions>;

const margin = (help: string) => durationText("<length>", help, { schema: undefined });

export const WINDOWS = {
  windows: {
    ...tableFile("<file>", "a table of start and end, or of events' times; and optionally id"),
    load: async (path: string, spelling: WindowFileOptions) =>
      (await import("../files.js")).readWindows(path, spelling),
  },
  before: margin("start each window this much earlier, such as 5s"),
  after: margin("end each window this much later, such as 55s"),
  ...TIME_SPELLING,
} satisfies OptionsOf<Omit<WindowQuery, "onUnmatched"> & WindowFileOptions>;

/** The `check` of a question that has `WINDOWS`. */
export function checkMargins({ windows, before, after }: Partial<WindowQuery>): void {
  if (windows !== undefined || (before ?? after) === undefined) return;
  throw invalidInput("--before and --after widen windows. Give those with --windows.");
}

/** `time=0,duration=0`, which may be given again. */
function parseEncodings(text: string, earlier: Encodings = {}): Encodings {
  const pairs = text.split(",").map((pair) => /^(\w+)=(\d+)$/.exec(pair.trim()));
  if (pairs.includes(null)) throw invalidInput("Give a type and a version, as in time=0.");
  return { ...earlier, ...Object.fromEntries(pairs.map((pair) => [pair![1], Number(pair![2])])) };
}

export const ENCODINGS = kind<Encodings>({
  flag: "encoding",
  parse: parseEncodings,
  python: { type: "Mapping[str, int]" },
})("<type=version>", "write this version of a type, as in time=0");
