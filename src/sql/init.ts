import type { Catalog } from "../catalog/catalog.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { boundsOf, schemaOf } from "../encode/schema.js";
import { invalidInput } from "../errors.js";
import { isHttpUrl } from "../store/store.js";
import { quoted } from "../wording.js";
import type { SqlOptions } from "./query.js";
import { duckdbScript } from "./script.js";
import { sparkScript } from "./spark.js";

export interface InitOptions extends SqlOptions {
  dialect?: "duckdb" | "spark" | undefined;
  /** Name no place, so that the script gives no path away. `spoolhouse_index` must then be set. */
  portable?: boolean | undefined;
}

const LOCAL_PATH = /^([/\\]|[a-z]:[/\\]|file:)/i;

/** A path on this machine that the log shows the index to hold. */
function localPathIn({ archiveRoot, parts }: Snapshot): string | undefined {
  const named = parts.flatMap((part) => {
    const column = schemaOf(part).get("base_uri");
    return [...((column && boundsOf(part, column)) ?? []), ...part.paths.flat()] as string[];
  });
  return [archiveRoot ?? "", ...named].find((path) => LOCAL_PATH.test(path));
}

/** DuckDB's script follows the log unless `asOf` is given. Spark's is always for one snapshot. */
export async function initScript(catalog: Catalog, options: InitOptions = {}): Promise<string> {
  const { dialect = "duckdb", asOf, includeInvalid, uncorrected, portable } = options;
  const { location } = catalog.store;
  const snapshot = await catalog.snapshot(asOf);
  if (dialect === "spark" && portable) {
    throw invalidInput("Spark's script lists the index's files, so it cannot be portable.");
  }
  if (dialect === "spark" && isHttpUrl(location)) {
    throw invalidInput("Spark cannot read Parquet from a web server. Copy the index first.");
  }
  if (dialect === "spark") return sparkScript(location, snapshot, { includeInvalid, uncorrected });
  if (dialect !== "duckdb") {
    throw invalidInput(`There is no dialect ${quoted(dialect)}. Use duckdb or spark.`);
  }
  const localPath = portable && localPathIn(snapshot);
  if (localPath) {
    throw invalidInput(
      `Publishing this index would give away the local path ${quoted(localPath)}. Make one to publish ` +
        "with `spoolhouse update ARCHIVE --index public --base-uri URL`.",
    );
  }
  const version = asOf === undefined ? undefined : snapshot.version;
  return duckdbScript(portable ? {} : { location }, { version, includeInvalid, uncorrected });
}
