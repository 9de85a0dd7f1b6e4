/** What the commands that read an index have in common. */
import { type Command, Option } from "commander";
import type { Catalog } from "../catalog/catalog.js";
import type { Query } from "../read/query.js";
import { repeated } from "./arguments.js";
import { type OutputOptions, withOutputOptions } from "./output.js";

export interface ReadOptions extends OutputOptions {
  asOf?: string;
  includeInvalid?: boolean;
  also?: string[];
  limit?: number;
  maxSamples?: number;
}

export const INDEX_HELP = "an index, or an archive that holds one; a folder or s3://bucket/prefix";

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
    .option("--include-invalid", "also read the patches of invalid sets");
  return withOutputOptions(command, moreFormats);
}

export const alsoOption = (): Option =>
  new Option("--also <index>", "read this index too; may be given again").argParser(repeated);

export async function withCatalog<T>(
  location: string,
  work: (catalog: Catalog) => Promise<T>,
  options: { create?: boolean } = {},
): Promise<T> {
  const { Catalog } = await import("../catalog/catalog.js");
  const catalog = await Catalog.open(location, options);
  try {
    return await work(catalog);
  } finally {
    catalog.close();
  }
}

export async function withQuery<T>(
  location: string,
  selectors: readonly string[],
  { also = [], asOf, includeInvalid, limit, maxSamples }: ReadOptions,
  work: (query: Query) => Promise<T>,
): Promise<T> {
  const { toSelectors } = await import("../read/selectors/typed.js");
  const query = { selectors: toSelectors(selectors), asOf, includeInvalid, limit, maxSamples };
  const open = ([next, ...rest]: string[], catalogs: Catalog[]): Promise<T> =>
    next === undefined
      ? work({ ...query, catalogs })
      : withCatalog(next, (catalog) => open(rest, [...catalogs, catalog]));
  return open([location, ...also], []);
}
