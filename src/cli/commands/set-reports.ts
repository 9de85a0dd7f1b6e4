/** `sets list` and `sets show`. */
import type { Command } from "commander";
import { example, wholeNumber } from "../arguments.js";
import { print, printTable, withOutputOptions } from "../output.js";
import { INDEX_HELP, type ReadOptions, withIndex } from "../reading.js";

const onWarning = (message: string): void => console.error(message);

function runList(location: string, options: ReadOptions): Promise<void> {
  const { format, asOf } = options;
  return withIndex(location, async (index) => {
    if (format !== "tree" && format !== "mermaid") {
      return printTable(index.tables.sets({ asOf, onWarning }), options);
    }
    const { drawLineage } = await import("../../api/lineage.js");
    await print(drawLineage(await index.sets({ asOf, onWarning }), format), options);
  });
}

function runShow(location: string, name: string, options: ReadOptions & { depth?: number }) {
  const { format, output, asOf, depth } = options;
  return withIndex(location, async (index) => {
    if (format !== "mermaid") {
      const table = index.tables.describeSet(name, { asOf, depth, onWarning });
      // One set's text already has its trees.
      return printTable(table, { output, format: format === "tree" ? "table" : format });
    }
    const { drawLineage } = await import("../../api/lineage.js");
    const set = await index.describeSet(name, { asOf, depth, onWarning });
    await print(drawLineage([...set.ancestors, set, ...set.descendants], format), options);
  });
}

function reportCommand(sets: Command, name: string): Command {
  const command = sets
    .command(name)
    .argument("<index>", INDEX_HELP)
    .option("--as-of <when>", "as at this version, time or tag, even one that vacuum has removed");
  return withOutputOptions(command, ["tree", "mermaid"]);
}

export function addSetReports(sets: Command): void {
  reportCommand(sets, "list")
    .description("List every set, valid or not, with its status and counts")
    .addHelpText(
      "after",
      example(
        "spoolhouse sets list archive --as-of 2024-06-01",
        "spoolhouse sets list archive --format mermaid",
      ),
    )
    .action(runList);

  reportCommand(sets, "show")
    .description("Show one set, what it was made from, and what was made from it")
    .argument("<name>", "the set")
    .option("--depth <n>", "follow the lineage only this many steps each way", wholeNumber)
    .addHelpText("after", example("spoolhouse sets show archive xcorr --format mermaid"))
    .action(runShow);
}
