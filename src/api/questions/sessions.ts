/** When streams were recording, and how to divide them into pieces. */
import type { ChunkOptions, WindowChunkOptions } from "../../plans/options.js";
import { PERIODS } from "../../sessions/coverage/bins.js";
import type { CoverageOptions } from "../../sessions/coverage/coverage.js";
import type { GapOptions } from "../../sessions/gaps.js";
import type { SessionOptions } from "../../sessions/sessions.js";
import type { StatusOptions } from "../../sessions/status.js";
import type { DrawingOptions } from "../options.js";
import { checkMargins, SESSION_RULES, WINDOWS } from "./common.js";
import { choice, duration, flag, kind, length, text, wholeNumber } from "./options.js";
import { type Columns, type OptionsOf, type Question, rows, value } from "./question.js";

/** `own` is the columns between `end` and `line_id`. */
const streamRows = (type: string, own: Columns) => ({
  ...rows<Columns>(
    type,
    { stream: "int", start: "time", end: "time", ...own, line_id: "int", acquisition_id: "str" },
    "The stream's attrs and grid follow `stream`.",
  ),
  own,
});

const SESSIONS = {
  ...SESSION_RULES,
  clip: flag("trim the rows to the time window, which is often quicker"),
} satisfies OptionsOf<SessionOptions>;

export const sessions = {
  on: "selection",
  name: "sessions",
  help: "List each stream's spans of unbroken recording",
  options: SESSIONS,
  result: streamRows("Session", {
    length: "duration",
    patches: "int",
    gap_before: "duration",
    gap_after: "duration",
  }),
  route: true,
  command: {
    heading: "Ask",
    examples: [
      "sessions archive station=ARM1",
      "sessions archive session.length=1h.. --max-gap 5s",
    ],
  },
} as const satisfies Question;

const GAPS = {
  ...SESSIONS,
  min: duration("<length>", "only those at least this long, such as 1m"),
} satisfies OptionsOf<GapOptions>;

export const gaps = {
  on: "selection",
  name: "gaps",
  help: "List each line's outages, and what changed across them",
  options: GAPS,
  result: streamRows("Gap", { length: "duration", changed: "str", open: "bool" }),
  route: true,
  command: {
    heading: "Ask",
    options: { overlaps: flag("list overlaps and duplicates instead") },
    examples: ["gaps archive time=2024-01-01..2024-02-01 --min 1m"],
  },
} as const satisfies Question;

export const overlaps = {
  on: "selection",
  name: "overlaps",
  help: "List where two patches of one stream hold the same times",
  options: GAPS,
  result: streamRows("Overlap", {
    length: "duration",
    duplicate: "bool",
    source_path: "str",
    source_patch_id: "str",
    other_path: "str",
    other_patch_id: "str",
  }),
} as const satisfies Question;

export const COVERAGE_OPTIONS = {
  ...SESSION_RULES,
  per: choice(PERIODS, "<period>", "a row for each period, in UTC"),
  bins: wholeNumber("<n>", "divide the window into this many equal bins", {
    schema: { type: "integer", minimum: 1, maximum: 4000 },
  }),
} satisfies OptionsOf<CoverageOptions>;

export const coverage = {
  on: "selection",
  name: "coverage",
  help: "Show how much of the time each line was recording",
  options: COVERAGE_OPTIONS,
  result: streamRows("Coverage", {
    recorded: "duration",
    fraction: "float",
    sessions: "int",
    changed: "str",
  }),
  route: true,
  command: {
    heading: "Ask",
    formats: ["svg"],
    examples: [
      "coverage archive time=2024-01-01..2024-01-02",
      "coverage archive --per day --format csv",
      "coverage archive -o coverage.svg",
    ],
  },
} as const satisfies Question;

export const drawCoverage = {
  on: "selection",
  name: "drawCoverage",
  help: "Draw each line's coverage",
  options: {
    format: choice(["svg", "text"], "<format>", "a picture, or text for a terminal", {
      positional: true,
      default: "svg",
    }),
    width: wholeNumber("<n>", "of the text, in characters (default: 80)"),
    ...COVERAGE_OPTIONS,
  } satisfies OptionsOf<DrawingOptions>,
  result: value("Drawing"),
} as const satisfies Question;

export const status = {
  on: "selection",
  name: "status",
  help: "Give each line's last sample and its age",
  options: {
    by: SESSION_RULES.by,
    maxAge: duration("<length>", "a line is stale if its last sample is older, such as 1m"),
  } satisfies OptionsOf<StatusOptions>,
  details: "The command exits with 1 if a line is stale, or if none matches.",
  result: streamRows("LineStatus", { last_sample: "time", age: "duration", stale: "bool" }),
  route: true,
  command: { heading: "Ask", examples: ["status archive station=ARM* --max-age 1m"] },
} as const satisfies Question;

const size = kind<string>({ python: { type: "Any", convert: "size($, dim)" } });

export const chunk = {
  on: "selection",
  name: "chunk",
  help: "Plan pieces for processing: which samples of which files make each",
  details: "With windows, there is a piece for each window and line, with `window` and `fraction`.",
  options: {
    size: size("<size>", "such as 10m, 500ft or 2GB; with none, a piece is a session", {
      positional: true,
    }),
    dim: text("<name>", "the dim to divide", { default: "time" }),
    overlap: size("<size>", "how much each piece shares with the next"),
    keepPartial: flag("keep the short pieces at the ends of a session"),
    align: flag("start pieces at multiples of the size since 1970, not at each session's start"),
    ...SESSION_RULES,
    ...WINDOWS,
    within: length("<length>", "only the channels this close to each event, such as 2km"),
  } satisfies OptionsOf<ChunkOptions & WindowChunkOptions>,
  check: checkMargins,
  result: streamRows("Chunk", { samples: "int", partial: "bool", members: "json" }),
  python: { chunk: "frame", chunk_batches: "batches" },
  command: {
    heading: "Ask",
    examples: [
      "chunk archive station=ARM1 --size 10m --overlap 30s --format jsonl",
      "chunk archive shot=3 --dim distance --size 100m",
      "chunk archive distance=100..900 --windows events.csv --before 5s --after 55s",
    ],
  },
} as const satisfies Question;
