/** Reading parts where nothing can be listed. The script needs httpfs, which the S3 tests bring. */
import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitKey } from "../../src/catalog/layout.js";
import { sqlText } from "../../src/engine/sql.js";
import { openIndex, verifyIndex } from "../../src/index.js";
import { sqlRows } from "../../src/sql/query.js";
import { duckdbScript } from "../../src/sql/script.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet } from "../../src/write/sets.js";
import { toFormat1 } from "../catalog/format-1.js";
import { publicBucket } from "../s3/buckets.js";
import { s3Proxy } from "../s3/proxy.js";
import { uploaded } from "../scan/upload.js";
import { eventfulIndex, patch, range, write } from "../sql/indexes.js";
import { plainDuckdb } from "../sql/session.js";
import { privateCertificate } from "../support/certificate.js";
import { setEnv } from "../support/listen.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3 } from "../support/stores.js";
import { type Manners, webServer } from "../support/web-server.js";

const VIEWS = `SELECT v::VARCHAR AS row FROM patches v UNION ALL SELECT v::VARCHAR FROM sets v ORDER BY row`;
const PATHS = "SELECT full_path(base_uri, source_path) FROM patches ORDER BY time_min";

async function shellOn(location: string, before = "") {
  const shell = await plainDuckdb();
  const told = `${before} SET VARIABLE spoolhouse_index = ${sqlText(location)};`;
  await shell.connection.run(told + duckdbScript({}));
  return shell;
}

async function smallIndex(formatVersion?: number) {
  const folder = scratchFolder();
  const catalog = await Catalog.open(join(folder, ".spoolhouse"), { create: true });
  await write(catalog, [patch(0), patch(1, { source_path: "arm=1/it's 5% #é?.h5" })]);
  if (formatVersion === 1) await toFormat1(catalog.store);
  return { folder, catalog };
}

const pathsAt = async (location: string) => (await openIndex(location)).select().paths();

describe.runIf(onS3)("on a web server", () => {
  test("the command and the script have the views that the folder has", async () => {
    const catalog = await eventfulIndex(scratchFolder());
    for (const i of range(70)) await createSet(catalog, { name: `s${i}` });
    const { url, requests } = await webServer(catalog.store.location);
    const expected = await sqlRows(catalog, VIEWS);
    expect(await sqlRows(await Catalog.open(url), VIEWS)).toEqual(expected);
    expect(await (await shellOn(url)).rows(VIEWS)).toEqual(expected);
    expect(requests.join()).not.toContain(commitKey(30));
    const earlier = await shellOn(url, "SET VARIABLE spoolhouse_as_of = 13;");
    expect(await earlier.rows(VIEWS)).toEqual(await sqlRows(catalog, VIEWS, { asOf: 13 }));
    expect(await verifyIndex(url)).toEqual(await verifyIndex(catalog.store.location));
  });

  const isCached = (url: string) => url.endsWith(commitKey(1));
  test.each<[string, Manners, number?]>([
    ["in format 1", {}, 1],
    ["that answers 403 for a missing file", { onMissing: (out) => out.writeHead(403).end() }],
    ["that ignores Range", { ignoresRanges: true }],
    [
      "that remembers a 404",
      { before: ({ url }, out) => isCached(url!) && out.writeHead(404).end() },
    ],
  ])("an index %s gives URLs that can be fetched", async (_, manners, format) => {
    const { url } = await webServer((await smallIndex(format)).folder, manners);
    const expected = [`${url}/0.h5`, `${url}/arm=1/it%27s%205%25%20%23%C3%A9%3F.h5`];
    expect(await pathsAt(url)).toEqual(expected);
    expect(await (await shellOn(url)).column(PATHS)).toEqual(expected);
  });

  test("the folder that an index recorded gives way to the URL that holds the index", async () => {
    const { folder, catalog } = await smallIndex();
    await writeBatch(catalog, { records: [], archiveRoot: "/data/mine" });
    const { url } = await webServer(folder);
    expect((await pathsAt(folder))[0]).toBe("/data/mine/0.h5");
    expect((await pathsAt(url))[0]).toBe(`${url}/0.h5`);
    expect((await (await shellOn(url)).column(PATHS))[0]).toBe(`${url}/0.h5`);
    const apart = await webServer(catalog.store.location);
    expect((await (await shellOn(apart.url)).column(PATHS))[0]).toBe("/data/mine/0.h5");
  });

  test("redirects are followed, but not from https to http", async () => {
    const target = await webServer((await smallIndex()).folder);
    const before = ({ url }, outgoing) =>
      outgoing.writeHead(302, { location: target.url + url }).end();
    const { url } = await webServer(scratchFolder(), { before });
    expect(await pathsAt(url)).toHaveLength(2);
    expect(await (await shellOn(url)).column(PATHS)).toHaveLength(2);

    const tls = privateCertificate();
    setEnv({ SSL_CERT_FILE: tls.caFile });
    const secure = await webServer(scratchFolder(), { before, tls });
    await expect(pathsAt(secure.url)).rejects.toThrow("from https to plain http");
  });

  test("a private CA is trusted once SSL_CERT_FILE names it", async () => {
    const tls = privateCertificate();
    const { url } = await webServer((await smallIndex()).folder, { tls });
    await expect(pathsAt(url)).rejects.toThrow(/not trusted.*SSL_CERT_FILE/);
    setEnv({ SSL_CERT_FILE: tls.caFile });
    expect(await pathsAt(url)).toHaveLength(2);
  });

  test.each([
    ["is missing", (part: string) => rmSync(part), /is missing. If the index is being copied/],
    ["is half there", (part: string) => truncateSync(part, 1000), /A part cannot be read/],
  ])("a part that %s is an error, never fewer rows", async (_, spoil, message) => {
    const { folder, catalog } = await smallIndex();
    await write(catalog, [patch(2)]);
    const parts = join(folder, ".spoolhouse/parts");
    spoil(join(parts, readdirSync(parts)[1]!));
    const { url } = await webServer(folder);
    await expect(pathsAt(url)).rejects.toThrow(message);
    await expect(shellOn(url).then((shell) => shell.column(PATHS))).rejects.toThrow();
  });

  test("the script refuses a place with no index, and a hole in the log", async () => {
    const { folder, catalog } = await smallIndex();
    await write(catalog, [patch(2)]);
    rmSync(join(catalog.store.location, commitKey(1)));
    const { url } = await webServer(folder);
    await expect(shellOn(`${url}/typo`)).rejects.toThrow("is not a Spoolhouse index");
    await expect(shellOn(url)).rejects.toThrow("000000000001.json");
  });
});

describe.runIf(onS3)("a bucket that allows GetObject and not ListBucket", () => {
  test("is read with no credentials, even where the environment has some", async () => {
    const root = await uploaded(
      (await smallIndex()).folder,
      `${await publicBucket("GetObject")}/a`,
    );
    const traffic = await s3Proxy();
    const index = await openIndex(root, { anonymous: true });
    expect(await index.select("source_path=0.h5").paths()).toEqual([`${root}/0.h5`]);
    await expect(index.createTag("a")).rejects.toThrow("s3:ListBucket");
    await expect(openIndex(`${root}/typo`, { anonymous: true })).rejects.toThrow(
      /no index|not a Spool/,
    );

    const unsigned = `CREATE SECRET open (TYPE s3, SCOPE '${root}', KEY_ID '', SECRET '',
      ENDPOINT '${new URL(process.env.AWS_ENDPOINT_URL!).host}', URL_STYLE 'path', USE_SSL false);`;
    const shell = await shellOn(root, `${unsigned} SET VARIABLE spoolhouse_listing = false;`);
    expect(await shell.column(PATHS)).toHaveLength(2);
    expect(traffic.requests.filter(({ headers }) => headers.authorization).length).toBe(0);
  });
});
