/** Holds both replays of the log, in TypeScript and in the DuckDB script, to spec/vectors/log.json. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { sqlText } from "../../src/engine/sql.js";
import { duckdbScript } from "../../src/sql/script.js";
import { archiveOf } from "../scan/archives.js";
import { plainDuckdb } from "../sql/session.js";

const { logs, cases } = JSON.parse(
  readFileSync(new URL("../../spec/vectors/log.json", import.meta.url), "utf8"),
);

function indexOf({ log, objects }) {
  const files = Object.entries({ ...logs[log], ...objects })
    .filter(([, content]) => content !== null)
    .map(([key, content]) => [
      key,
      content.base64 === undefined ? content : Buffer.from(content.base64, "base64"),
    ]);
  return archiveOf(Object.fromEntries(files));
}

async function inTypeScript(location: string, asOf?: string) {
  const snapshot = await (await Catalog.open(location)).snapshot(asOf);
  return {
    version: snapshot.version,
    format_version: snapshot.format.formatVersion,
    time_ns: String(snapshot.timeNs),
    archive_root: snapshot.archiveRoot,
    parts: snapshot.parts.map(({ file }) => file),
    retractions: snapshot.retractions.map(({ file }) => file),
    invalid_sets: [...snapshot.invalidSets],
  };
}

async function inSql(location: string, asOf?: string) {
  const script = duckdbScript({ location });
  // The vectors have no Parquet files, so the script stops short of the views.
  const replay = script.slice(
    0,
    script.indexOf(";\n", script.indexOf("SET VARIABLE spoolhouse_snapshot =")),
  );
  const [snapshot] = await (await plainDuckdb()).column(
    `SET VARIABLE spoolhouse_as_of = ${asOf ? sqlText(asOf) : "NULL"}; ${replay};
     SELECT getvariable('spoolhouse_snapshot')`,
  );
  const keys = ({ paths }) => paths.map((path) => path.slice(location.length + 1));
  return {
    version: Number(snapshot.version),
    format_version: Number(snapshot.format_version),
    time_ns: String(snapshot.time_ns),
    archive_root: snapshot.archive_root,
    parts: keys(snapshot.parts),
    retractions: keys(snapshot.retractions),
    invalid_sets: snapshot.invalid_sets,
  };
}

describe.each([inTypeScript, inSql])("$name", (replay) => {
  test.each(cases)("$name", async (vector) => {
    const reading = replay(indexOf(vector), vector.as_of);
    if (vector.snapshot) return expect(await reading).toEqual(vector.snapshot);
    await expect(reading).rejects.toThrow(vector.names);
    if (replay === inTypeScript)
      await expect(reading).rejects.toMatchObject({ code: vector.error });
  });
});
