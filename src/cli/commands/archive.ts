import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { type Command, Option } from "commander";
import type {
  Encodings,
  Problem,
  ScanOptions,
  ScanProgress,
  ScanWarning,
  UpdateOptions,
  UpdateResult,
} from "../../api/types.js";
import { invalidInput, messageOf } from "../../errors.js";
import { counted } from "../../wording.js";
import { access } from "../access.js";
import { encodings, example, milliseconds, repeated, shard, wholeNumber } from "../arguments.js";
import { print } from "../output.js";
import { withProgress } from "../progress.js";
import { stopSignal } from "../stopping.js";

interface ScanFlags extends Pick<ScanOptions, "workers" | "timeout" | "timeZone"> {
  pathPattern?: string;
  scanner?: string[];
}

interface ArchiveFlags extends ScanFlags, Omit<UpdateOptions, "files"> {
  files?: string;
  encoding?: Encodings;
  force?: boolean;
  dryRun?: boolean;
  strict?: boolean;
  watch?: boolean;
  interval?: number;
}

const WARNINGS_SHOWN = 20;

function withScanOptions(command: Command): Command {
  return command
    .option("--path-pattern <pattern>", "take attrs from paths, as in 'arm_{arm}/{year}'")
    .option("--time-zone <zone>", "of files in local time, as in Europe/Amsterdam or +01:00")
    .option("--scanner <module>", "also try this module's scanner; may be given again", repeated)
    .option("--workers <n>", "threads that scan (default: one a core)", wholeNumber)
    .option("--timeout <duration>", "give up on a file after this (default: 1m)", milliseconds);
}

function archiveCommand(program: Command, name: string, description: string): Command {
  const command = program
    .command(name)
    .description(description)
    .argument("<archive>", "a folder, or s3://bucket/prefix")
    .option("--index <location>", "where the index is (default: .spoolhouse in the archive)")
    .option("--under <path>", "look only at this folder or file of the archive")
    .option("--set <name>", "put the scanned sources that have no set in this one; see `sets add`")
    .option("--moved", "the index's archive has moved here")
    .option("--base-uri <uri>", "this is a second archive, whose records carry this base_uri")
    .option("--encoding <type=version>", "pin a type's version, as in time=0", encodings)
    .option("--strict", "exit with 1 if any file is broken or unreadable");
  return withScanOptions(command);
}

export function addArchiveCommands(program: Command): void {
  const interval = new Option("--interval <duration>", "pause between passes (default: 5s)");
  archiveCommand(program, "update", "Index an archive's new and changed files. Never removes.")
    .option("--shard <i/n>", "do the share of job I of N, counting from 0", shard)
    .option(
      "--files <list>",
      "look only at the paths in this file, one a line; - is standard input",
    )
    .option("--retry", "also scan the files that failed or were of no known format")
    .option("--watch", "keep updating until stopped")
    .addOption(interval.argParser(milliseconds).implies({ watch: true }))
    .addHelpText(
      "after",
      example(
        "spoolhouse update /data/norfox",
        "spoolhouse update s3://das/norfox --index ~/norfox-index --under arm_1/2024 --watch",
      ),
    )
    .action((archive: string, flags: ArchiveFlags) =>
      flags.watch ? watch(archive, flags) : runOnce("updateArchive", archive, flags),
    );

  const force = "go on even if the archive is missing, or it or a folder in it has no files left";
  archiveCommand(program, "reconcile", "Update, drop the files that have gone, and follow renames.")
    .option("--force", force)
    .option("--dry-run", "count what would be scanned, renamed and removed")
    .addHelpText("after", example("spoolhouse reconcile /data/norfox"))
    .action((archive: string, flags: ArchiveFlags) => runOnce("reconcileArchive", archive, flags));

  archiveCommand(program, "rebuild", "Scan every file afresh, and swap the result in at once.")
    .option("--force", force)
    .option("--dry-run", "count what would be scanned, renamed and removed")
    .addHelpText("after", example("spoolhouse rebuild /data/norfox"))
    .action((archive: string, flags: ArchiveFlags) => runOnce("rebuildArchive", archive, flags));

  withScanOptions(program.command("scan"))
    .description("Print the patch records of files, as JSON Lines. Writes nothing.")
    .argument("<paths...>", "files or folders, on a disk or on S3")
    .addHelpText("after", example("spoolhouse scan arm_1/0001.h5"))
    .action(scan);
}

const warn = ({ path, kind, reason }: Problem) =>
  console.error(`spoolhouse: cannot ${kind === "unreadable" ? "read" : "scan"} ${path}: ${reason}`);

async function* linesOf(path: string): AsyncIterable<string> {
  const input = path === "-" ? process.stdin : createReadStream(path);
  try {
    for await (const line of createInterface({ input })) {
      if (line.trim() !== "") yield line.replace(/^\uFEFF/, "");
    }
  } catch (error) {
    throw invalidInput(`Cannot read the list of files ${path} (${messageOf(error)}).`);
  }
}

const libraryOptions = (flags: ArchiveFlags) => ({
  ...flags,
  ...access,
  files: flags.files === undefined ? undefined : linesOf(flags.files),
  scanners: flags.scanner,
  encodings: flags.encoding,
  onWarning: ({ message }: ScanWarning) => console.error(`spoolhouse: ${message}`),
});

function progressText({ listed, toScan, scanned }: ScanProgress): string {
  if (toScan === undefined) return `Listed ${counted(listed, "source")}`;
  return `Scanned ${scanned.toLocaleString("en-US")} of ${counted(toScan, "source")}`;
}

function summary(result: UpdateResult): string {
  const { sources, scanned, patches, removed, renamed, failed, unknown, unreadable } = result;
  const note = (count: number, what: string) =>
    count > 0 && `${count.toLocaleString("en-US")} ${what}`;
  const notes = [
    `${scanned.toLocaleString("en-US")} scanned (${counted(patches, "patch")})`,
    note(renamed, "renamed"),
    note(removed, "removed"),
    note(unknown, "of unknown format"),
    note(unreadable, "unreadable"),
    note(failed, "failed (see `spoolhouse failures`)"),
  ];
  const found = `Found ${counted(sources, "source")}: ${notes.filter(Boolean).join(", ")}.`;
  return `${found} The index is at version ${result.version}.`;
}

function forecast({ sources, scanned, renamed, removed }: UpdateResult): string {
  const [scan, rename, remove] = [scanned, renamed, removed].map((count) =>
    count.toLocaleString("en-US"),
  );
  return `Found ${counted(sources, "source")}. Would scan ${scan}, rename ${rename} and remove ${remove}.`;
}

function judge({ failed, unreadable }: UpdateResult, { strict }: ArchiveFlags): void {
  process.exitCode = strict && failed + unreadable > 0 ? 1 : 0;
}

async function runOnce(
  operation: "updateArchive" | "reconcileArchive" | "rebuildArchive",
  archive: string,
  flags: ArchiveFlags,
): Promise<void> {
  const library = await import("../../api/archive.js");
  const warned = { failed: 0, unreadable: 0, unknown: 0 };
  const result = await withProgress((report) =>
    library[operation](archive, {
      ...libraryOptions(flags),
      onProgress: (progress) => report(progressText(progress)),
      onProblem(problem) {
        const count = ++warned[problem.kind];
        if (count <= WARNINGS_SHOWN) warn(problem);
        if (count === WARNINGS_SHOWN + 1) {
          console.error(`spoolhouse: further ${problem.kind} sources are only counted.`);
        }
      },
    }),
  );
  console.log(flags.dryRun ? forecast(result) : summary(result));
  judge(result, flags);
}

async function watch(archive: string, flags: ArchiveFlags): Promise<void> {
  const { watchArchive } = await import("../../api/archive.js");
  let shownVersion: number | undefined;
  await withProgress((report, rest) =>
    watchArchive(archive, {
      ...libraryOptions(flags),
      signal: stopSignal(),
      onProgress: (progress) =>
        (shownVersion === undefined || progress.toScan) && report(progressText(progress)),
      onProblem: warn,
      onError: (error) => console.error(`spoolhouse: ${error.message}`),
      onUpdate(result) {
        rest();
        const isNews = result.scanned > 0 && result.version !== shownVersion;
        if (isNews || shownVersion === undefined) console.log(summary(result));
        shownVersion = result.version;
        judge(result, flags);
      },
    }),
  );
}

async function scan(paths: string[], flags: ScanFlags): Promise<void> {
  const [{ scanFiles }, { recordToJson }] = await Promise.all([
    import("../../api/archive.js"),
    import("../../model/json.js"),
  ]);
  function onProblem(problem: Problem): void {
    warn(problem);
    process.exitCode = 1;
  }
  async function* lines(): AsyncIterable<string> {
    for await (const record of scanFiles(paths, { ...libraryOptions(flags), onProblem })) {
      yield `${recordToJson(record)}\n`;
    }
  }
  await print(lines(), {});
}
