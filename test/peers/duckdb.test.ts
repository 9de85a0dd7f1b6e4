import { describe, expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, SCRIPT_KEY } from "../../src/catalog/layout.js";
import { initScript } from "../../src/sql/init.js";
import { sqlRows } from "../../src/sql/query.js";
import { invalidateSet } from "../../src/write/sets.js";
import { eventfulIndex, int, newIndex, patch, range, write } from "../sql/indexes.js";
import { s3Preamble, VIEWS } from "../sql/session.js";
import { jsonLines } from "../support/cli.js";
import { run, saved } from "./tools.js";

const OFFLINE = "SET autoinstall_known_extensions = false;";

const PYTHON = `
import duckdb, json, sys
connection = duckdb.connect(config={"allow_unsigned_extensions": True})
connection.execute("SET enable_progress_bar = false")
connection.execute(open(sys.argv[1], encoding="utf-8").read())
for row in connection.sql(sys.argv[2]).to_arrow_table().to_pylist():
    print(json.dumps(row))
`;

const TOOLS = {
  "the DuckDB shell": (file: string, query: string) =>
    run("duckdb", [
      "-unsigned",
      "-init",
      saved(`.output /dev/null\n.read ${file}\n.output\n`),
      "-jsonlines",
      "-c",
      query,
    ]),
  "python-duckdb": (file: string, query: string) => run("python", ["-c", PYTHON, file, query]),
};

const keptScript = async ({ store }: Catalog) =>
  `SET VARIABLE spoolhouse_index = '${store.location}';\n${Buffer.from((await store.get(SCRIPT_KEY))!)}`;

const COUNT = "SELECT count(*) AS n FROM patches";

describe.each(Object.entries(TOOLS))("%s", (_, tool) => {
  const ask = async (script: string, query: string) =>
    jsonLines(await tool(saved(`${OFFLINE}${s3Preamble()}\n${script}`), query));

  test("has the views of the sql command, from the copy that the index keeps", async () => {
    const catalog = await eventfulIndex();
    const rows = VIEWS.map((view) => `SELECT v::VARCHAR AS row FROM ${view} v`);
    const query = `${rows.join(" UNION ALL ")} ORDER BY row`;
    expect(await ask(await keptScript(catalog), query)).toEqual(await sqlRows(catalog, query));
  });

  test("sees later commits: new attrs, replaced sources and both versions of time", async () => {
    const catalog = await newIndex();
    await write(catalog, [patch(0), patch(1)]);
    const script = await initScript(catalog);
    const origin = (value: bigint) => ({ attrs: { origin: { kind: "time", value } as const } });
    await write(catalog, [patch(1, origin(-1n))], 0);
    await write(catalog, [patch(2, origin(1n))], 1);
    const query = `SELECT time_min::VARCHAR AS start, origin::VARCHAR AS origin,
      typeof(time_min) || ' ' || typeof(origin) AS types FROM patches ORDER BY time_min`;
    const types = "TIMESTAMP_NS TIMESTAMP_NS";
    expect(await ask(script, query)).toEqual([
      { start: "2024-01-01 00:00:00.000000001", origin: null, types },
      { start: "2024-01-01 00:00:10.000000001", origin: "1969-12-31 23:59:59.999999999", types },
      { start: "2024-01-01 00:00:20.000000001", origin: "1970-01-01 00:00:00.000000001", types },
    ]);
  });

  test("hides invalid sets, unless a variable asks for them or for an earlier snapshot", async () => {
    const catalog = await newIndex();
    await write(catalog, [patch(0), patch(1, { set: "bad" })]);
    await write(catalog, [patch(2, { set: "bad" })]);
    await invalidateSet(catalog, "bad");
    const script = await keptScript(catalog);
    const having = (setting: string) => ask(`SET VARIABLE ${setting};\n${script}`, COUNT);
    expect(await ask(script, COUNT)).toEqual([{ n: 1 }]);
    expect(await having("spoolhouse_as_of = 1")).toEqual([{ n: 2 }]);
    expect(await having("spoolhouse_include_invalid = true")).toEqual([{ n: 3 }]);
  });

  test("finds sessions and gaps", async () => {
    const catalog = await newIndex();
    await write(
      catalog,
      [0, 1, 2, 9, 10].map((i) => patch(i, { attrs: { station: "A" } })),
    );
    const query = `SELECT station, start::VARCHAR AS start, (length // 1e9)::INT AS seconds
      FROM (FROM sessions UNION ALL BY NAME FROM gaps) ORDER BY start`;
    expect(await ask(await keptScript(catalog), query)).toEqual([
      { station: "A", start: "2024-01-01 00:00:00.000000001", seconds: 30 },
      { station: "A", start: "2024-01-01 00:00:30.000000001", seconds: 60 },
      { station: "A", start: "2024-01-01 00:01:30.000000001", seconds: 20 },
    ]);
  });

  test("refuses a newer format", async () => {
    const catalog = await newIndex();
    const script = await initScript(catalog);
    const commit = { what_is_this: "spoolhouse-index", format_version: 3, version: 1 };
    await catalog.store.create(commitKey(1), Buffer.from(JSON.stringify(commit)));
    await expect(ask(script, COUNT)).rejects.toThrow("index format 3, which is newer");
  });

  test("reads a small share of the bytes for a plain time window", async () => {
    const catalog = await newIndex();
    const noisy = (i: number) =>
      patch(i, { attrs: { rms: int(Math.floor(Math.sin(i) * 2 ** 52)) } });
    await write(catalog, range(130_000).map(noisy));
    await write(catalog, [noisy(8641)], 0);
    const script = await keptScript(catalog);
    async function read(where: string) {
      const [result] = await ask(
        `SET enable_external_file_cache = false; ${script}
        CALL enable_logging('FileSystem', storage = 'memory');
        SET VARIABLE found = (SELECT count(DISTINCT rms) FROM patches WHERE ${where});`,
        `SELECT getvariable('found') AS found, sum(bytes)::BIGINT AS bytes
        FROM duckdb_logs_parsed('FileSystem') WHERE op = 'READ'`,
      );
      return result;
    }
    const all = await read("true");
    const window = await read(
      "time_max >= '2024-01-02 00:00:00' AND time_min <= '2024-01-02 00:10:00'",
    );
    expect([all.found, window.found]).toEqual([130_000, 60]);
    expect(window.bytes).toBeGreaterThan(0);
    expect(window.bytes).toBeLessThan(all.bytes / 4);
  });
});
