import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import {
  rebuildArchive,
  reconcileArchive,
  scanFiles,
  updateArchive,
  watchArchive,
} from "../../api/questions/archive.js";
import type {
  PatchRecord,
  Problem,
  ScanProgress,
  ScanWarning,
  UpdateResult,
} from "../../api/types.js";
import { invalidInput, messageOf } from "../../errors.js";
import { counted } from "../../wording.js";
import type { Actions, Invocation } from "../action.js";
import { print } from "../output.js";
import { withProgress } from "../progress.js";
import { stopSignal } from "../stopping.js";

interface ArchiveFlags {
  files?: string;
  dryRun?: boolean;
  strict?: boolean;
  watch?: boolean;
  interval?: number;
}

type Indexing = Invocation<undefined, ArchiveFlags>;

const WARNINGS_SHOWN = 20;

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

const libraryOptions = ({ files }: ArchiveFlags) => ({
  files: files === undefined ? undefined : linesOf(files),
  onWarning: ({ message }: ScanWarning) => console.error(`spoolhouse: ${message}`),
});

function progressText({ listed, toScan, scanned }: ScanProgress): string {
  if (toScan === undefined) return `Listed ${counted(listed, "source")}`;
  return `Scanned ${scanned.toLocaleString("en-US")} of ${counted(toScan, "source")}`;
}

function outcome(result: UpdateResult): string {
  const { sources, scanned, patches, removed, renamed, failed, unknown, unreadable } = result;
  const note = (count: number, what: string) =>
    count > 0 && `${count.toLocaleString("en-US")} ${what}`;
  const notes = [
    `${scanned.toLocaleString("en-US")} scanned (${counted(patches, "patch")})`,
    note(result.copied, "accepted as copies"),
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

async function runOnce(command: Indexing): Promise<void> {
  const flags = command.given;
  const warned = { failed: 0, unreadable: 0, unknown: 0 };
  const result = await withProgress((report) =>
    command.ask<UpdateResult>({
      ...libraryOptions(flags),
      onProgress: (progress: ScanProgress) => report(progressText(progress)),
      onProblem(problem: Problem) {
        const count = ++warned[problem.kind];
        if (count <= WARNINGS_SHOWN) warn(problem);
        if (count === WARNINGS_SHOWN + 1) {
          console.error(`spoolhouse: further ${problem.kind} sources are only counted.`);
        }
      },
    }),
  );
  console.log(flags.dryRun ? forecast(result) : outcome(result));
  judge(result, flags);
}

async function watch(command: Indexing): Promise<void> {
  const flags = command.given;
  let shownVersion: number | undefined;
  await withProgress((report, rest) =>
    command.ask(
      {
        ...libraryOptions(flags),
        signal: stopSignal(),
        onProgress: (progress: ScanProgress) =>
          (shownVersion === undefined || progress.toScan) && report(progressText(progress)),
        onProblem: warn,
        onError: (error: Error) => console.error(`spoolhouse: ${error.message}`),
        onUpdate(result: UpdateResult) {
          rest();
          const isNews = result.scanned > 0 && result.version !== shownVersion;
          if (isNews || shownVersion === undefined) console.log(outcome(result));
          shownVersion = result.version;
          judge(result, flags);
        },
      },
      watchArchive,
    ),
  );
}

async function scan(command: Indexing): Promise<void> {
  const { recordToJson } = await import("../../model/json.js");
  function onProblem(problem: Problem): void {
    warn(problem);
    process.exitCode = 1;
  }
  const records = await command.ask<AsyncIterable<PatchRecord>>({
    ...libraryOptions({}),
    onProblem,
  });
  async function* lines(): AsyncIterable<string> {
    for await (const record of records) yield `${recordToJson(record)}\n`;
  }
  await print(lines(), {});
}

const update = (command: Indexing): Promise<void> =>
  command.given.watch || command.given.interval !== undefined ? watch(command) : runOnce(command);

export const ARCHIVE_ACTIONS: Actions = [
  [updateArchive, update],
  [reconcileArchive, runOnce],
  [rebuildArchive, runOnce],
  [scanFiles, scan],
];
