import { DuckDBInstance } from "@duckdb/node-api";
import { onTestFinished } from "vitest";
import { sqlText } from "../../src/engine/sql.js";

export const VIEWS =
  `patches observations meta_data sources attr_index coord_index coord_time coord_numeric
  coord_str sets set_inputs corrections conditions sessions gaps geometries geometry`.split(/\s+/);

/** What a user of MinIO types before the script. Nothing, unless the S3 tests are running. */
export function s3Preamble(httpfs = process.env.SPOOLHOUSE_HTTPFS): string {
  const { env } = process;
  if (!env.SPOOLHOUSE_TEST_S3) return "";
  return `LOAD ${sqlText(httpfs!)};
    CREATE SECRET (TYPE s3, KEY_ID '${env.AWS_ACCESS_KEY_ID}', SECRET '${env.AWS_SECRET_ACCESS_KEY}',
      ENDPOINT '${new URL(env.AWS_ENDPOINT_URL!).host}', URL_STYLE 'path', USE_SSL false);`;
}

/** A DuckDB that knows nothing of Spoolhouse, closed when the test ends. */
export async function plainDuckdb() {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
  });
  const connection = await instance.connect();
  onTestFinished(() => {
    connection.closeSync();
    instance.closeSync();
  });
  await connection.run(`${s3Preamble(process.env.SPOOLHOUSE_SIGNED_HTTPFS)} SELECT 1`);
  const rows = async (sql: string) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  return {
    connection,
    rows,
    column: async (sql: string) => (await rows(sql)).map((row) => Object.values(row)[0]),
  };
}
