import { cpSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, SCRIPT_KEY, summaryKey } from "../../src/catalog/layout.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { sqlText } from "../../src/engine/sql.js";
import { initScript } from "../../src/sql/init.js";
import { sqlRows } from "../../src/sql/query.js";
import { duckdbScript } from "../../src/sql/script.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";
import { keysOf, tamper } from "../catalog/watched-store.js";
import { spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { eventfulIndex, int, newIndex, patch, range, write } from "./indexes.js";
import { plainDuckdb, VIEWS } from "./session.js";

const COUNT = "SELECT count(*) FROM patches";

async function shellOn(catalog: Catalog, before = "") {
  const shell = await plainDuckdb();
  await shell.connection.run(before + (await initScript(catalog)));
  return shell;
}

async function expectSameViews(catalog: Catalog, views = VIEWS, asOf?: number) {
  const shell = await shellOn(catalog, `SET VARIABLE spoolhouse_as_of = ${asOf ?? "NULL"};`);
  const sql = views.map((view) => `SELECT v::VARCHAR AS row FROM ${view} v`).join(" UNION ALL ");
  expect(await shell.rows(`${sql} ORDER BY row`)).toEqual(
    await sqlRows(catalog, `${sql} ORDER BY row`, { asOf }),
  );
}

test("makes the same views as the sql command", async () => {
  await expectSameViews(await eventfulIndex());
});

test("an empty index has all the views, empty", async () => {
  const shell = await shellOn(await newIndex());
  for (const view of VIEWS) {
    expect(await shell.rows(`FROM ${view}`), view).toHaveLength(view === "meta_data" ? 1 : 0);
  }
});

test("sees commits and attrs that are newer than it is", async () => {
  const catalog = await newIndex();
  const script = await initScript(catalog);
  const shell = await plainDuckdb();
  await shell.connection.run(script);
  await write(catalog, [patch(0, { attrs: { fresh: int(7) } })]);
  await shell.connection.run(script);
  expect(await shell.column("SELECT fresh FROM patches")).toEqual([7n]);
});

test("reads earlier snapshots, on either side of a checkpoint", async () => {
  const catalog = await eventfulIndex();
  for (const version of [0, 4, 10, 13]) {
    await expectSameViews(catalog, ["patches", "sets", "meta_data"], version);
  }
});

test("a tag keeps its snapshot readable, and vacuum refuses the rest", async () => {
  const catalog = await newIndex();
  await write(catalog, [patch(0)]);
  await createTag(catalog, "paper", 1);
  await write(catalog, [patch(1)]);
  await vacuum(catalog, { keepNs: 0n });
  const at = (asOf: string) => shellOn(catalog, `SET VARIABLE spoolhouse_as_of = ${asOf};`);
  expect(await (await at("'paper'")).column(COUNT)).toEqual([1n]);
  await expect(at("0")).rejects.toThrow("Vacuum has removed version 0");
  await expect(at("99")).rejects.toThrow("There is no version 99");
  await expect(at("'typo'")).rejects.toThrow("not a version or a tag");
});

test("--as-of pins the script", async () => {
  const catalog = await newIndex();
  await write(catalog, [patch(0)]);
  const script = await initScript(catalog, { asOf: 1 });
  await write(catalog, [patch(1)]);
  const shell = await plainDuckdb();
  expect(await shell.column(script + COUNT)).toEqual([1n]);
});

test("a variable brings back invalid sets", async () => {
  const catalog = await eventfulIndex();
  const shell = await shellOn(catalog, "SET VARIABLE spoolhouse_include_invalid = true;");
  expect(await shell.column(COUNT)).toEqual([8n]);
  expect(await (await shellOn(catalog)).column(COUNT)).toEqual([7n]);
});

test("finds every set, however long ago it was made, with or without a ledger", async () => {
  const catalog = await newIndex();
  for (const i of range(45))
    await createSet(catalog, { name: `s${i}`, inputs: i % 5 ? [`s${i - 1}`] : [] });
  await invalidateSet(catalog, "s2");
  await expectSameViews(catalog, ["sets", "set_inputs"]);
  const ledgers: string[] = [];
  for await (const { key } of catalog.store.list("ledgers/")) ledgers.push(key);
  expect(ledgers).not.toEqual([]);
  await catalog.store.delete(ledgers);
  await expectSameViews(catalog, ["sets", "set_inputs"]);
});

test("goes round a damaged checkpoint and ledger, as the commands do", async () => {
  const catalog = await eventfulIndex();
  for (const i of range(7)) await createSet(catalog, { name: `s${i}` });
  const keys = [summaryKey("checkpoints", 20), ...(await keysOf(catalog.store, "ledgers/"))];
  expect(keys).toHaveLength(2);
  for (const key of keys) {
    await tamper(catalog.store, key, (bytes) => bytes.fill(0xff, 100, 120));
  }
  await expectSameViews(catalog, ["patches", "sets", "meta_data"]);
});

test("takes any folder's name as text", async () => {
  const parent = scratchLocation();
  const name = onS3 ? "it's [a]* 50%41 set=b" : `it's "$$"; [a]*? 50%41 {} é/set=b/size=c`;
  await write(await newIndex(`${parent}/${name.replace("[a]*", "ab")}/.spoolhouse`), [patch(9)]);
  const catalog = await newIndex(`${parent}/${name}/.spoolhouse`);
  for (const i of range(11)) await write(catalog, [patch(i % 2)]);
  const shell = await plainDuckdb();
  await shell.connection.run(duckdbScript({ location: `${parent}/${name}/` }));
  const sql = `SELECT full_path(base_uri, source_path) AS path, "set" FROM patches ORDER BY path`;
  const expected = range(2).map((i) => ({ path: `${parent}/${name}/${i}.h5`, set: null }));
  expect(await shell.rows(sql)).toEqual(expected);
  expect(await sqlRows(catalog, sql)).toEqual(expected);
});

test.each(["a[b]", "a?b", "a*b", "{a,b}"])("the sql command reads an index in %s", async (name) => {
  const parent = scratchLocation();
  await write(await newIndex(`${parent}/ab`), [patch(9)]);
  const catalog = await newIndex(`${parent}/${name}`);
  for (const i of [0, 1, 0]) await write(catalog, [patch(i)]);
  const rows = await sqlRows(catalog, "SELECT source_path FROM patches ORDER BY 1");
  expect(rows).toEqual([{ source_path: "0.h5" }, { source_path: "1.h5" }]);
});

describe("refuses", () => {
  async function rewrite({ store }: Catalog, version: number, change: (text: string) => string) {
    const text = Buffer.from((await store.get(commitKey(version)))!).toString();
    await store.delete([commitKey(version)]);
    await store.create(commitKey(version), Buffer.from(change(text)));
  }

  const faults: [string, (catalog: Catalog) => Promise<unknown>, RegExp][] = [
    ["a hole", ({ store }) => store.delete([commitKey(2)]), /000000000002\.json/],
    [
      "a changed commit",
      (c) => rewrite(c, 2, (t) => t.replace('"rows":1', '"rows":2')),
      /checksum/,
    ],
    ["a cut commit", (c) => rewrite(c, 3, (t) => t.slice(0, 99)), /3\.json is not the document/],
    [
      "a newer format",
      (c) => rewrite(c, 3, (t) => t.replace('"format_version":2', '"format_version":3')),
      /index format 3/,
    ],
    [
      "a commit from another index",
      async (catalog) => {
        const other = await newIndex();
        for (const i of range(3)) await write(other, [patch(i)]);
        const foreignFile = Buffer.from((await other.store.get(commitKey(3)))!).toString();
        await rewrite(catalog, 3, () => foreignFile);
      },
      /does not follow/,
    ],
    ...[
      { name: "mtime_ns@7", type: "sh.time.7" },
      { name: 'attr:x":str', type: "sh.str.0" },
    ].map((column): (typeof faults)[number] => [
      `the column ${column.name}`,
      (catalog) =>
        catalog.commit(async ({ parts: [part] }) => {
          const bytes = (await catalog.store.get(part!.file))!;
          const { file } = await catalog.storePart({ bytes, summary: part! });
          const columns = [column, ...part!.columns.slice(1)];
          return { operation: "append", addParts: [{ ...part!, file, columns }] };
        }),
      new RegExp(`${column.name} of type ${column.type}`),
    ]),
    [
      "a damaged manifest",
      async (catalog) => {
        catalog.log.intervals = { manifest: 2 };
        await write(catalog, [patch(3)]);
        await catalog.store.replace(catalog.lastSeen.parts[0]!.file, Buffer.from("{}"));
      },
      /manifests.* does not match its checksum/,
    ],
  ];

  test.each(faults)("%s, and leaves no view from before", async (_, damage, message) => {
    const catalog = await newIndex();
    for (const i of range(3)) await write(catalog, [patch(i)]);
    const script = await initScript(catalog);
    const shell = await plainDuckdb();
    await shell.connection.run(script);
    await damage(catalog);
    // As a shell does, go on after each error.
    const errors: string[] = [];
    const statements = await shell.connection.extractStatements(script);
    for (const i of range(statements.count)) {
      await statements
        .prepare(i)
        .then((statement) => statement.run())
        .catch((error) => errors.push(error.message));
    }
    expect(errors[0]).toMatch(message);
    for (const view of VIEWS.filter((view) => view !== "meta_data")) {
      await expect(shell.rows(`FROM ${view}`), view).rejects.toThrow();
    }
  });

  test.each(["content=c", "Filename=f"])(
    "the folder %s, which only the command can read",
    async (name) => {
      const catalog = await newIndex(`${scratchLocation()}/${name}`);
      await expect(shellOn(catalog)).rejects.toThrow("DuckDB cannot read text under a folder");
      expect(await sqlRows(catalog, "FROM patches")).toEqual([]);
    },
  );

  test("a place that is no index", async () => {
    const { connection } = await plainDuckdb();
    const script = duckdbScript({ location: scratchLocation() });
    await expect(connection.run(script)).rejects.toThrow("is not a Spoolhouse index");
  });
});

test("the kept copy reads the index that it is told, wherever that has moved", async () => {
  const [old, moved] = [join(scratchFolder(), "old"), join(scratchFolder(), "moved")];
  await write(await newIndex(old), [patch(0)]);
  const script = readFileSync(join(old, SCRIPT_KEY), "utf8");
  renameSync(old, moved);
  await newIndex(old);
  const shell = await plainDuckdb();
  await expect(shell.rows(script)).rejects.toThrow("SET VARIABLE spoolhouse_index");
  const told = `SET VARIABLE spoolhouse_index = ${sqlText(moved)};`;
  expect(await shell.column(told + script + COUNT)).toEqual([1n]);
});

test("vacuum and verify leave the kept copy alone", async () => {
  const catalog = await newIndex();
  await write(catalog, [patch(0)]);
  await vacuum(catalog, { keepNs: 0n });
  expect(await catalog.store.get(SCRIPT_KEY)).toBeInstanceOf(Uint8Array);
  expect(await spoolhouse(["verify", catalog.store.location])).toMatchObject({ status: 0 });
});

test("notices a commit in the next thousand", async () => {
  const folder = scratchFolder();
  const catalog = await newIndex(folder);
  const script = await initScript(catalog);
  mkdirSync(join(folder, "log/000000001"));
  cpSync(join(folder, commitKey(0)), join(folder, commitKey(1000)));
  const shell = await plainDuckdb();
  await expect(shell.rows(script)).rejects.toThrow(/log\/00000000[01]\/\d+\.json is/);
  rmSync(join(folder, commitKey(1000)));
  expect(await shell.column(script + COUNT)).toEqual([0n]);
});

test("a plain time window reads a few row groups, with retractions and mixed versions", async () => {
  const catalog = await newIndex();
  const noisy = (i: number) =>
    patch(i, {
      attrs: { rms: { kind: "float", value: Math.sin(i) } },
      set: i % 2 ? "good" : "bad",
    });
  await write(catalog, range(130_000).map(noisy));
  await write(catalog, [noisy(8641), noisy(100_001)], 0);
  await invalidateSet(catalog, "bad");

  async function read(where: string) {
    const shell = await shellOn(catalog, "SET enable_external_file_cache = false;");
    await shell.connection.run("CALL enable_logging('FileSystem')");
    const [count] = await shell.column(`SELECT count(rms) FROM patches WHERE ${where}`);
    const [bytes] = await shell.column(
      "SELECT sum(bytes) FROM duckdb_logs_parsed('FileSystem') WHERE op = 'READ'",
    );
    return { count, bytes: Number(bytes) };
  }
  const all = await read("true");
  expect(all.count).toBe(65_000n);
  for (const type of ["", "TIMESTAMP"]) {
    const window = await read(
      `time_max >= ${type} '2024-01-02 00:00:00' AND time_min <= ${type} '2024-01-02 00:10:00'`,
    );
    expect(window.count).toBe(30n);
    expect(window.bytes).toBeGreaterThan(0);
    expect(window.bytes).toBeLessThan(all.bytes / 4);
  }
});
