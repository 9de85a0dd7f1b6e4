import { type Command, Option } from "commander";
import type { AppendOptions, BatchResult } from "../../api/types.js";
import type { Encodings } from "../../model/types.js";
import { counted, quoted } from "../../wording.js";
import { access } from "../access.js";
import { dateOrderOption, encodings, example, timeUnitOption } from "../arguments.js";
import { warn } from "../output.js";
import { withProgress } from "../progress.js";
import { INDEX_HELP } from "../reading.js";

interface Options extends AppendOptions {
  encoding?: Encodings;
}

function outcome({ skipped, patches, replaced, version }: BatchResult, id = ""): string {
  if (skipped) return `Wrote nothing: version ${version} already holds the batch ${quoted(id)}.`;
  const counts = `${counted(patches, "patch")} and replaced ${replaced.toLocaleString("en-US")}`;
  return `Wrote ${counts}. The index is at version ${version}.`;
}

async function append(index: string, file: string, options: Options): Promise<void> {
  const { appendToIndex } = await import("../../api/files.js");
  const result = await withProgress((report) =>
    appendToIndex(index, file, {
      ...options,
      ...access,
      encodings: options.encoding,
      onWarning: warn,
      onProgress: (patches) => report(`Appending: ${counted(patches, "patch")}`),
    }),
  );
  console.log(outcome(result, options.id));
}

export function addAppendCommand(program: Command): void {
  program
    .command("append")
    .description("Commit a batch of patch records, all or nothing; creates the index")
    .argument("<index>", INDEX_HELP)
    .argument("<file>", "JSON Lines, JSON, CSV, Parquet or Arrow; - is standard input")
    .option("--set <name>", "put every patch in this set")
    .option("--id <key>", "do nothing if a batch with this key has been committed")
    .option("--encoding <type=version>", "write an older encoding, such as time=0", encodings)
    .addOption(new Option("--decimal <mark>", "for numbers such as 1.234").choices([".", ","]))
    .addOption(dateOrderOption())
    .addOption(timeUnitOption())
    .addHelpText(
      "after",
      example(
        "spoolhouse append index patches.jsonl --id night-42",
        "spoolhouse append index survey.csv --date-order dmy",
      ),
    )
    .action(append);
}
