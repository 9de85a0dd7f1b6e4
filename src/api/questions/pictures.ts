/** The overview, and the pictures that are drawn from it. */
import { invalidInput } from "../../errors.js";
import type { OverviewOptions, OverviewReport } from "../../overview/overview.js";
import type { WaterfallOptions } from "../../overview/pictures/waterfall.js";
import { counted } from "../../wording.js";
import { SHARD } from "./archive.js";
import { SESSION_RULES, SNAPSHOT } from "./common.js";
import {
  flag,
  kind,
  location,
  parseWholeNumber,
  progress,
  SIGNAL,
  text,
  WARNINGS,
  wholeNumber,
} from "./options.js";
import { type OptionsOf, object, type Question, value } from "./question.js";

const selectors = text("[selectors...]", "such as station=ARM1 time=2024-01-01..2024-01-02");

function saying({ name, made, current, removed, failed, waiting }: OverviewReport): string {
  const notes = Object.entries({ current, removed, failed, waiting }).flatMap(([what, count]) =>
    count > 0 ? `, ${count.toLocaleString("en-US")} ${what}` : [],
  );
  return `Made ${counted(made, "window")} of ${name}${notes.join("")}.`;
}

export const overview = {
  on: "selection",
  name: "overview",
  help: "Make and keep up the levels for pictures, and note dead, clipped and NaN samples",
  details: "It reads only what is new or has changed, and can be stopped at any time.",
  options: {
    out: location("<folder>", "where its files go (default: in the index)"),
    watch: flag("go on until stopped"),
    shard: SHARD,
    retry: flag("also try again the windows that have failed"),
    signal: SIGNAL,
    onWarning: WARNINGS,
    onProgress: progress("Summarising", "window"),
  } satisfies OptionsOf<OverviewOptions>,
  result: object("OverviewReport"),
  command: {
    heading: "Write",
    arguments: { selectors },
    says: saying,
    examples: ["overview /data/norfox", "overview /data/norfox station=ARM* --watch"],
  },
} as const satisfies Question;

const MIB = 2 ** 20;

export const waterfall = {
  on: "selection",
  name: "waterfall",
  help: "Draw one line's samples against time and distance, at any zoom",
  options: {
    lane: text("<label>", "the line's label on the timeline, if several lines match"),
    width: wholeNumber("<n>", "the most columns, along time (default: 1200)"),
    height: wholeNumber("<n>", "the most rows, along the fibre (default: 800)"),
    maxBytes: kind<number>({ flag: "max-mib", parse: (text) => parseWholeNumber(text) * MIB })(
      "<n>",
      "read at most this many MiB (default: 1024)",
    ),
    ...SESSION_RULES,
    signal: SIGNAL,
    onWarning: WARNINGS,
  } satisfies OptionsOf<WaterfallOptions>,
  check({ output }: { output?: string }) {
    if (output === undefined || /(^-|\.png|^\/dev\/.*)$/i.test(output)) return;
    throw invalidInput("A waterfall is saved as PNG, so give -o a name that ends in .png.");
  },
  result: value("xr.DataArray"),
  python: false,
  command: {
    heading: "Ask",
    arguments: { selectors },
    options: { output: text("<file>", "the PNG file to write", { required: true }), ...SNAPSHOT },
    examples: ["waterfall archive station=ARM1 time=2024-01-01..2024-01-02 -o day.png"],
  },
} as const satisfies Question;
