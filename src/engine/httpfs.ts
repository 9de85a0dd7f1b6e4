import type { DuckDBConnection } from "@duckdb/node-api";
import { messageOf, SpoolhouseError } from "../errors.js";
import type { S3Access } from "../store/store.js";
import { sqlName, sqlText } from "./sql.js";

export async function loadHttpfs(connection: DuckDBConnection): Promise<void> {
  const { SPOOLHOUSE_HTTPFS: file, SPOOLHOUSE_OFFLINE: offline } = process.env;
  try {
    if (!file && !offline) await connection.run("INSTALL httpfs");
    await connection.run(`LOAD ${file ? sqlText(file) : "httpfs"}`);
  } catch (error) {
    const [[version]] = (await connection.runAndReadAll("SELECT version()")).getRows() as [
      [string],
    ];
    throw new SpoolhouseError(
      "unavailable",
      "Reading an index on S3 needs DuckDB's httpfs extension, which could not be loaded. " +
        "Run once with internet access, so that DuckDB installs it, or set SPOOLHOUSE_HTTPFS to " +
        `an httpfs.duckdb_extension file for DuckDB ${version} (see docs/s3.md). ` +
        `DuckDB said: ${messageOf(error).split("\n")[0]}`,
    );
  }
  // Takes `*`, `?` and `[` in a key as they are. A secret's option of this name has no effect.
  await connection.run("SET GLOBAL s3_url_compatibility_mode = true");
}

/** Lets DuckDB read under `location` with the credentials that the AWS SDK uses. */
export function secretSql(location: string, { region, endpoint, credentials }: S3Access): string {
  const settings = {
    SCOPE: `${location}/`,
    REGION: region,
    KEY_ID: credentials?.accessKeyId,
    SECRET: credentials?.secretAccessKey,
    SESSION_TOKEN: credentials?.sessionToken,
    ENDPOINT: endpoint && `${endpoint.host}${endpoint.pathname.replace(/\/$/, "")}`,
    URL_STYLE: endpoint && "path",
  };
  const given = Object.entries(settings).flatMap(([name, value]) =>
    value ? [`${name} ${sqlText(value)}`] : [],
  );
  return (
    `CREATE OR REPLACE SECRET ${sqlName(Buffer.from(location).toString("hex"))} (TYPE s3, ` +
    `USE_SSL ${endpoint?.protocol !== "http:"}, ${given.join(", ")})`
  );
}
