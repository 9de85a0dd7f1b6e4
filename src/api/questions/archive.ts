/** Keeping an index in step with an archive. */
import type {
  ArchiveOptions,
  ReconcileOptions,
  ScanProgress,
  UpdateOptions,
} from "../../archive/job.js";
import type { WatchOptions } from "../../archive/watch.js";
import type { ScanOptions } from "../../scan/scan-files.js";
import type { Shard } from "../../scan/shard.js";
import type { ShippedLayout } from "../archive.js";
import { ACCESS, ENCODINGS } from "./common.js";
import {
  flag,
  kind,
  listener,
  location,
  milliseconds,
  repeated,
  SIGNAL,
  TYPESCRIPT_ONLY,
  text,
  WARNINGS,
  wholeNumber,
} from "./options.js";
import { type OptionsOf, object, type Question, rows, stream } from "./question.js";

const on = () => import("../archive.js");

const SCANNING = {
  pathPattern: text("<pattern>", "take attrs from paths, as in 'arm_{arm}/{year}'"),
  timeZone: text("<zone>", "of files in local time, as in Europe/Amsterdam or +01:00"),
  layouts: repeated(
    "<file|name>",
    "describe files that do not describe themselves; may be given again",
    {
      flag: "layout",
      python: {
        type: "Location | dict[str, Any] | Sequence[Location | dict[str, Any]]",
        convert: "names($)",
      },
    },
  ),
  scanners: repeated("<module>", "also try this module's scanner; may be given again", {
    flag: "scanner",
    python: { type: "Location | Sequence[Location]", convert: "names($)" },
  }),
  workers: wholeNumber("<n>", "threads that scan (default: one a core)"),
  timeout: milliseconds("<duration>", "give up on a file after this (default: 1m)"),
  ...ACCESS,
  signal: SIGNAL,
  onWarning: WARNINGS,
  onProblem: listener(({ problem }) => problem),
} satisfies OptionsOf<ScanOptions>;

export const ARCHIVE_OPTIONS = {
  index: location("<location>", "where the index is (default: .spoolhouse in the archive)"),
  under: text("<path>", "look only at this folder or file of the archive"),
  set: text("<name>", "put new and rewritten sources in this set"),
  moved: flag("the index's archive has moved here"),
  baseUri: text("<uri>", "this is a second archive, whose records carry this base_uri"),
  encodings: ENCODINGS,
  ...SCANNING,
  onProgress: {
    ...listener(
      ({ progress }) =>
        ({ listed, toScan, scanned }: ScanProgress) =>
          progress?.(toScan === undefined ? listed : scanned, toScan),
    ),
    progress: { title: "Indexing", unit: "file" },
  },
  openCatalog: TYPESCRIPT_ONLY,
} satisfies OptionsOf<ArchiveOptions>;

/** `I/N`. The library checks the numbers, and says what is wrong with them. */
function parseShard(text: string): Shard {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  return { index: Number(index), count: Number(count) };
}

export const SHARD = kind<Shard>({
  parse: parseShard,
  python: { type: "tuple[int, int]", convert: "shard($)" },
})("<i/n>", "do the share of job I of N, counting from 0");

const UPDATING = {
  ...ARCHIVE_OPTIONS,
  shard: SHARD,
  files: kind<string[]>({ python: { type: "Location | Iterable[Location]", convert: "texts($)" } })(
    "<list>",
    "look only at these paths; a command reads them from this file, one a line, or from -",
  ),
  retry: flag("also scan the files that failed or were of no known format"),
} satisfies OptionsOf<UpdateOptions>;

const RECONCILING = {
  ...ARCHIVE_OPTIONS,
  force: flag("go on even if the archive is missing, or it or a folder in it has no files left"),
  copied: flag("the archive is a copy: accept new mtimes wherever size and fingerprint agree"),
  dryRun: flag("count what would be scanned, renamed and removed"),
} satisfies OptionsOf<ReconcileOptions>;

const archive = location(
  "<archive>",
  "a folder, s3://bucket/prefix, or with --files a web server's URL",
);
const strict = flag("exit with 1 if any file is broken or unreadable");
const interval = milliseconds("<duration>", "pause between passes (default: 5s)");

export const updateArchive = {
  on,
  name: "updateArchive",
  help: "Index an archive's new and changed files, and never remove any",
  arguments: { archive },
  options: UPDATING,
  result: object("UpdateResult"),
  python: "update",
  command: {
    name: "update",
    leads: true,
    heading: "Write",
    options: { strict, watch: flag("keep updating until stopped"), interval },
    examples: [
      "update /data/norfox",
      "update s3://das/norfox --index ~/norfox-index --under arm_1/2024 --watch",
    ],
  },
} as const satisfies Question;

export const watchArchive = {
  on,
  name: "watchArchive",
  help: "Update again and again, and give the counts of each pass, until the loop is left",
  arguments: { archive },
  options: {
    ...UPDATING,
    interval,
    onProgress: TYPESCRIPT_ONLY,
    onProblem: listener(
      ({ warn }) =>
        ({ path, reason }: { path: string; reason: string }) =>
          warn?.(`Cannot scan ${path}: ${reason}`),
    ),
    onUpdate: listener(({ pass }) => pass),
    onError: WARNINGS,
  } satisfies OptionsOf<WatchOptions>,
  result: stream("UpdateResult"),
  python: "watch",
} as const satisfies Question;

export const reconcileArchive = {
  on,
  name: "reconcileArchive",
  help: "Update, drop the files that have gone, and follow renames",
  arguments: { archive },
  options: RECONCILING,
  result: object("UpdateResult"),
  python: "reconcile",
  command: {
    name: "reconcile",
    heading: "Write",
    options: { strict },
    examples: ["reconcile /data/norfox"],
  },
} as const satisfies Question;

export const rebuildArchive = {
  on,
  name: "rebuildArchive",
  help: "Scan every file afresh, and swap the result in at once",
  arguments: { archive },
  options: RECONCILING,
  result: object("UpdateResult"),
  python: "rebuild",
  command: {
    name: "rebuild",
    heading: "Write",
    options: { strict },
    examples: ["rebuild /data/norfox"],
  },
} as const satisfies Question;

export const scanFiles = {
  on,
  name: "scanFiles",
  help: "Give the patch records of files, and write nothing",
  arguments: {
    paths: location("<paths...>", "files or folders on a disk or on S3, or files on a web server", {
      python: { type: "Location", convert: "places($)" },
    }),
  },
  options: SCANNING,
  result: stream("PatchRecord"),
  python: "scan",
  command: { name: "scan", heading: "Write", examples: ["scan arm_1/0001.h5"] },
} as const satisfies Question;

export const layouts = {
  on,
  name: "layouts",
  help: "List the layouts that come with Spoolhouse, for public datasets",
  result: rows<ShippedLayout>("ShippedLayout", { name: "str", description: "str", layout: "json" }),
  command: { name: "layouts", heading: "Write", examples: ["layouts", "layouts --format json"] },
} as const satisfies Question;
