import type { Catalog } from "../catalog/catalog.js";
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
  const version = asOf === undefined ? undefined : snapshot.version;
  return duckdbScript(portable ? {} : { location }, { version, includeInvalid, uncorrected });
}
