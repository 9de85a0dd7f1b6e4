import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { initScript } from "../../src/sql/init.js";
import { sqlRows } from "../../src/sql/query.js";
import { createSet } from "../../src/write/sets.js";
import { toFormat1 } from "../catalog/format-1.js";
import { eventfulIndex, patch, range, write } from "../sql/indexes.js";
import { VIEWS } from "../sql/session.js";
import { jsonLines } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { run, saved } from "./tools.js";

const inCache = (path: string) => fileURLToPath(new URL(`../../.cache/${path}`, import.meta.url));

const PYTHON = `
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb
connection = duckdb.connect()
connection.execute("SET enable_progress_bar = false")
connection.execute(sys.stdin.read())
for row, in connection.fetchall():
    print(json.dumps({"row": row}))
`;

const OFFLINE = "SET autoinstall_known_extensions = false;";
const ROWS = `${VIEWS.map((view) => `SELECT v::VARCHAR AS row FROM ${view} v`).join(" UNION ALL ")} ORDER BY row;`;

test.each(["oldest", "newest"])("the %s DuckDB has the views of the sql command", async (age) => {
  const release = inCache(`duckdb-${age}`);
  async function shell(script: string) {
    const file = saved(
      `${OFFLINE}\n.output /dev/null\n${script}\n.output\n.mode jsonlines\n${ROWS}`,
    );
    return jsonLines(await run(`${release}/duckdb_cli/duckdb`, ["-bail", "-f", file]));
  }
  const python = async (script: string) =>
    jsonLines(
      await run(inCache("judges/bin/python"), ["-c", PYTHON, release], {
        input: OFFLINE + script + ROWS,
      }),
    );

  const catalog = await eventfulIndex();
  for (const i of range(35)) await createSet(catalog, { name: `s${i}` });
  const kept = `SET VARIABLE spoolhouse_index = '${catalog.store.location}';\n${readFileSync(join(catalog.store.location, "init.sql"), "utf8")}`;
  const expected = await sqlRows(catalog, ROWS);
  expect(await shell(kept)).toEqual(expected);
  expect(await python(kept)).toEqual(expected);
  expect(await shell(`SET VARIABLE spoolhouse_as_of = 3;\n${kept}`)).toEqual(
    await sqlRows(catalog, ROWS, { asOf: 3 }),
  );

  // With no checkpoint and no ledger, the script's lists are empty.
  const young = await Catalog.open(scratchFolder(), { create: true });
  await write(young, [patch(0)]);
  await toFormat1(young.store);
  const old = await Catalog.open(young.store.location);
  expect(await shell(await initScript(old))).toEqual(await sqlRows(old, ROWS));
});
