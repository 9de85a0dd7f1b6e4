/** What the commands that read an index have in common. */
import { type Command, Option } from "commander";
import type { Index } from "../api/index.js";
import type { ResultTable } from "../api/result-table.js";
import type { Selection } from "../api/selection.js";
import { access } from "./access.js";
import { repeated } from "./arguments.js";
import { type OutputOptions, printTable, withOutputOptions } from "./output.js";

export interface ReadOptions extends OutputOptions {
  asOf?: string;
  includeInvalid?: boolean;
  uncorrected?: boolean;
  also?: string[];
  limit?: number;
  maxSamples?: number;
}

export const INDEX_HELP = "an index, or an archive that holds one; a folder, s3:// or https:// URL";

export const SELECTORS_HELP = "such as station=ARM* time=2024-01-01..2024-01-02 shot=3..7";

export function readingCommand(
  parent: Command,
  name: string,
  moreFormats?: readonly string[],
): Command {
  const command = parent
    .command(name)
    .argument("<index>", INDEX_HELP)
    .option("--as-of <when>", "read the index as it was at this version, time or tag")
    .option("--include-invalid", "also read the patches of invalid sets")
    .option("--uncorrected", "read the files' own values, and the patches that are withdrawn");
  return withOutputOptions(command, moreFormats);
}

export const alsoOption = (): Option =>
  new Option("--also <index>", "read this index too; may be given again").argParser(repeated);

export async function withIndex<T>(
  location: string,
  work: (index: Index) => Promise<T>,
  options: { create?: boolean } = {},
): Promise<T> {
  const { openIndex } = await import("../api/index.js");
  const index = await openIndex(location, { ...options, ...access });
  try {
    return await work(index);
  } finally {
    await index.close();
  }
}

export function withSelection<T>(
  location: string,
  selectors: readonly string[],
  { also = [], asOf, includeInvalid, uncorrected, limit, maxSamples }: ReadOptions,
  work: (selection: Selection) => Promise<T>,
): Promise<T> {
  const addOthers = (selection: Selection, [next, ...rest]: string[]): Promise<T> =>
    next === undefined
      ? work(selection)
      : withIndex(next, (other) => addOthers(selection.also(other), rest));
  return withIndex(location, (index) => {
    let selection = index.select(...selectors);
    if (asOf !== undefined) selection = selection.asOf(asOf);
    if (includeInvalid) selection = selection.includeInvalid();
    if (uncorrected) selection = selection.uncorrected();
    if (limit !== undefined) selection = selection.limit(limit);
    if (maxSamples !== undefined) selection = selection.maxSamples(maxSamples);
    return addOthers(selection, also);
  });
}

/** The action of a command that takes an index, and prints one of its tables. */
export const printsIndexTable =
  <Options>(table: (index: Index, options: Options & ReadOptions) => ResultTable) =>
  (location: string, options: Options & ReadOptions): Promise<void> =>
    withIndex(location, (index) => printTable(table(index, options), options));

/** The action of a command that takes an index and selectors, and prints one of their tables. */
export const printsSelectionTable =
  <Options>(table: (selection: Selection, options: Options & ReadOptions) => ResultTable) =>
  (location: string, selectors: string[], options: Options & ReadOptions): Promise<void> =>
    withSelection(location, selectors, options, (selection) =>
      printTable(table(selection, options), options),
    );
