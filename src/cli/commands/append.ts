import { type Command, InvalidArgumentError } from "commander";
import type { BatchResult } from "../../catalog/writer.js";
import type { Encodings } from "../../encode/types.js";
import { counted, quoted } from "../../wording.js";
import { example } from "../arguments.js";
import { withProgress } from "../progress.js";
import { INDEX_HELP } from "../reading.js";

interface Options {
  set?: string;
  id?: string;
  encoding?: Encodings;
}

function encodings(text: string, earlier: Encodings = {}): Encodings {
  const pairs = text.split(",").map((pair) => /^(\w+)=(\d+)$/.exec(pair.trim()));
  if (pairs.includes(null)) throw new InvalidArgumentError("Give TYPE=VERSION, such as time=0.");
  return { ...earlier, ...Object.fromEntries(pairs.map((pair) => [pair![1], Number(pair![2])])) };
}

function outcome({ skipped, patches, replaced, version }: BatchResult, id = ""): string {
  if (skipped) return `Wrote nothing: version ${version} already holds the batch ${quoted(id)}.`;
  const counts = `${counted(patches, "patch")} and replaced ${replaced.toLocaleString("en-US")}`;
  return `Wrote ${counts}. The index is at version ${version}.`;
}

async function append(index: string, file: string, options: Options): Promise<void> {
  const { appendAt } = await import("../../tables/append.js");
  const { readFile } = await import("../../tables/read/file.js");
  const result = await withProgress(async (report) =>
    appendAt(index, await readFile(file), {
      ...options,
      encodings: options.encoding,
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
    .argument("<file>", "JSON Lines or JSON; - is standard input")
    .option("--set <name>", "put every patch in this set")
    .option("--id <key>", "do nothing if a batch with this key has been committed")
    .option("--encoding <type=version>", "write an older encoding, such as time=0", encodings)
    .addHelpText("after", example("spoolhouse append index patches.jsonl --id night-42"))
    .action(append);
}
