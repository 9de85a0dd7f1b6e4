/** `sets list` and `sets show`. */
import type { Command } from "commander";
import { formatTime } from "../../model/time.js";
import type { SetDetail, SetSummary } from "../../read/sets.js";
import { type ColumnTypes, tableOf } from "../../tables/table.js";
import { counted } from "../../wording.js";
import { example, wholeNumber } from "../arguments.js";
import { chosenFormat, print, printTable, withOutputOptions } from "../output.js";
import { INDEX_HELP, type ReadOptions, withCatalog } from "../reading.js";

const TERMINAL_COLUMNS: ColumnTypes<SetSummary> = {
  name: "str",
  status: "str",
  patches: "int",
  observations: "int",
  analyser: "str",
  inputs: "json",
  created: "time",
  invalidated: "time",
};

const SOURCES_SHOWN = 10;

function warnIfVacuumed(set: SetSummary | undefined): void {
  if (set?.patches !== null) return;
  console.error("Vacuum has removed that snapshot, so counts and staleness are unknown.");
}

async function runList(index: string, options: ReadOptions): Promise<void> {
  const { SET_COLUMNS, summariseSets } = await import("../../read/sets.js");
  const { lineageMermaid, lineageTree } = await import("../../render/lineage.js");
  const sets = await withCatalog(index, (catalog) => summariseSets(catalog, options));
  warnIfVacuumed(sets[0]);
  const format = chosenFormat(options);
  if (format === "mermaid") return print(lineageMermaid(sets), options);
  if (format === "tree") {
    const roots = sets.filter(({ inputs }) => inputs.length === 0).map(({ name }) => name);
    return print(lineageTree(sets, roots, "outputs"), options);
  }
  await printTable(tableOf(format === "table" ? TERMINAL_COLUMNS : SET_COLUMNS, sets), options);
}

/** Each label with its text, if it has any. */
function facts(set: SetDetail): [string, string | null][] {
  const moment = (timeNs: bigint, version: number | null) =>
    `${formatTime(timeNs)} (version ${version})`;
  const staleFirst = set.sources.toSorted((a, b) => Number(b.stale) - Number(a.stale));
  const sources = staleFirst.slice(0, SOURCES_SHOWN).map(({ base_uri, source_path, stale }) => {
    const place = base_uri === null ? "" : ` in ${base_uri}`;
    return `${source_path}${place}${stale ? " (replaced or removed since)" : ""}`;
  });
  const unshown = set.sources.length - sources.length;
  if (unshown > 0) sources.push(`and ${counted(unshown, "other")}`);
  return [
    ["name", set.name],
    ["status", set.status],
    ["patches", set.patches?.toLocaleString("en-US") ?? null],
    ["observations", set.observations?.toLocaleString("en-US") ?? null],
    ["analyser", set.analyser && `${set.analyser} ${set.analyser_version ?? ""}`.trimEnd()],
    ["parameters", set.parameters === null ? null : JSON.stringify(set.parameters)],
    ["created", moment(set.created, set.created_version)],
    [
      "invalidated",
      set.invalidated === null ? null : moment(set.invalidated, set.invalidated_version),
    ],
    ["cause", set.cause],
    ["reason", set.reason],
    ...sources.map((text, i): [string, string] => [i === 0 ? "input sources" : "", text]),
  ];
}

async function runShow(index: string, name: string, options: ReadOptions & { depth?: number }) {
  const { SET_COLUMNS, describeSet } = await import("../../read/sets.js");
  const { lineageMermaid, lineageTree } = await import("../../render/lineage.js");
  const { printable } = await import("../../tables/write/terminal.js");
  const set = await withCatalog(index, (catalog) => describeSet(catalog, name, options));
  warnIfVacuumed(set);
  const family = [...set.ancestors, set, ...set.descendants];
  const tree = (heading: string, direction: "inputs" | "outputs") =>
    set[direction].length > 0 ? [heading, ...lineageTree(family, [name], direction)] : [];

  const format = chosenFormat(options);
  if (format === "mermaid") return print(lineageMermaid(family), options);
  if (format === "table" || format === "tree") {
    const lines = facts(set).flatMap(([label, text]) =>
      text === null ? [] : `${label.padEnd(15)}${printable(text)}\n`,
    );
    const trees = [tree("\nMade from:\n", "inputs"), tree("\nUsed to make:\n", "outputs")];
    return print([lines, ...trees].flat(), options);
  }
  const names = (sets: SetSummary[]) => sets.map((other) => other.name);
  const row = { ...set, ancestors: names(set.ancestors), descendants: names(set.descendants) };
  const lists = { sources: "json", ancestors: "json", descendants: "json" } as const;
  const table = tableOf<typeof row>({ ...SET_COLUMNS, ...lists }, [row]);
  if (format !== "json") return printTable(table, options);
  const { jsonRows } = await import("../../tables/write/json.js");
  for await (const [object] of jsonRows(table)) {
    await print([`${JSON.stringify(object, null, 2)}\n`], options);
  }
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
