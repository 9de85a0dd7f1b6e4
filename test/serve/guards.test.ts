import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import type { Catalog } from "../../src/catalog/catalog.js";
import { serve } from "../../src/serve/server.js";
import { onS3 } from "../support/stores.js";
import { bareStatusOf, indexOf, patch, served } from "./server.js";

let catalog: Catalog;

beforeAll(async () => {
  catalog = await indexOf(Array.from({ length: 40 }, (_, i) => patch("A", 20 * i, 20 * i + 10)));
});

/** `fetch` would tidy the path and set the host itself. */
function statusOf(url: string, options: { path: string; headers?: Record<string, string> }) {
  return new Promise<number | undefined>((resolve, reject) => {
    const done = (response: IncomingMessage) => resolve(response.resume().statusCode);
    request(url, options, done).on("error", reject).end();
  });
}

test("an address that other machines can reach needs a token, or to be made public", async () => {
  // The port is taken, so that the test never listens there.
  const open = { host: "0.0.0.0", port: Number(new URL((await served(catalog)).url).port) };
  await expect(served(catalog, open)).rejects.toThrow("--public");
  await expect(served(catalog, { ...open, public: true })).rejects.toThrow("Cannot listen");
  await expect(served(catalog, { ...open, token: "t" })).rejects.toThrow("Cannot listen");
});

test("it listens on loopback, and answers only to loopback's names and those allowed", async () => {
  const plain = await served(catalog);
  const proxied = await served(catalog, { allowedHosts: ["Data.Example"] });
  const as = (url: string, host: string) =>
    statusOf(url, { path: "/api/v1/health", headers: { host } });
  expect(plain.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  for (const host of ["localhost:80", "127.0.0.1", "[::1]:80"]) {
    expect(await as(plain.url, host)).toBe(200);
  }
  for (const host of ["data.example", "127.0.0.1.example", "localhost.example"]) {
    expect(await as(plain.url, host)).toBe(403);
  }
  expect(await as(proxied.url, "data.example:443")).toBe(200);
  expect(await as(proxied.url, "other.example")).toBe(403);
  expect(await proxied.json("info")).toMatchObject({ location: null, archive: null, patches: 40 });
});

test("with a token, every route that has data needs it", async () => {
  const { url, json, get } = await served(catalog, { token: "s3cret" });
  const { paths, security } = await json("openapi.json");
  expect(security).toEqual([{ token: [] }]);
  const open = [];
  for (const path of Object.keys(paths)) {
    const statusWith = async (authorization: string) =>
      (await fetch(url + path, { headers: { authorization } })).status;
    expect(await statusWith("bearer s3cret"), path).toBe(bareStatusOf(path));
    if ((await statusWith("Bearer s3cre")) !== 401) open.push(path.split("/").at(-1));
  }
  expect(open).toEqual(["health", "version", "application.wadl"]);
  const refused = await get("patches");
  expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  const post = await fetch(`${url}/fdsnws/availability/1/query`, {
    method: "POST",
    body: "* * * *",
  });
  expect(post.status).toBe(401);
});

test("it is read-only, serves no file by a client's path, and sets a strict policy", async () => {
  const { url, get } = await served(catalog);
  for (const method of ["POST", "PUT", "DELETE"]) {
    expect((await get("patches", { method, body: "{}" })).status).toBe(405);
  }
  for (const path of ["/../server.js", "/explorer.js/../../server.js", "/%2e%2e/server.js"]) {
    expect(await statusOf(url, { path })).toBe(404);
  }
  for (const response of [await get("health"), await get("patches?format=csv"), await get("no")]) {
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'/);
    expect(response.headers.get("x-content-type-options")).toBe("nosniff");
  }
});

test("rows and URLs have limits", async () => {
  const limits = { maxRows: 39, maxPageRows: 5, maxUrlLength: 100 };
  const { url, get, json, refusal } = await served(catalog, limits);
  for (const path of ["patches?format=csv", "sessions", "timeline"]) {
    expect(await refusal(path)).toMatch(/^413 The result has more than 39 rows/);
  }
  expect((await fetch(`${url}/fdsnws/availability/1/query`)).status).toBe(413);
  expect((await get("patches?format=csv&limit=39")).status).toBe(200);
  expect((await json("patches")).rows).toHaveLength(5);
  expect(await refusal(`count?select=station=${"A".repeat(100)}`)).toMatch(/^414 .*100 characters/);
});

test("32 clients at once all get their own answers", async () => {
  const { json } = await served(catalog);
  const pages = await Promise.all(
    Array.from({ length: 32 }, (_, i) => {
      const time = new Date(Date.UTC(2024, 0, 1, 0, 0, 20 * i + 5)).toISOString();
      return json(`patches?select=time=${time}`);
    }),
  );
  pages.forEach(({ rows }, i) => {
    expect(rows).toMatchObject([{ source_path: `A/${20 * i}-${20 * i + 10}-10.h5` }]);
  });
});

test.skipIf(onS3)("the operator learns of damage, and the client learns no path", async () => {
  // They overlap, or FDSN would answer from the log alone.
  const damaged = await indexOf([patch("A", 0, 10), patch("A", 5, 15)]);
  const { location } = damaged.store;
  rmSync(join(location, damaged.lastSeen.parts[0]!.file));
  const errors: unknown[] = [];
  const { url, refusal } = await served(damaged, { onError: (error) => errors.push(error) });
  const expected = "500 The index is damaged. The server's log has the details.";
  expect(await refusal("patches")).toBe(expected);
  expect(await refusal("patches?format=csv")).toBe(expected);
  const text = await (await fetch(`${url}/fdsnws/availability/1/query`)).text();
  expect(text).toMatch(/^Error 500/);
  expect(text).not.toContain(location);
  expect(errors.map(String)).toEqual(Array(3).fill(expect.stringContaining(location)));
});

test.skipIf(onS3)("a download that fails midway ends in an error, on HTTP/1.0 too", async () => {
  const large = Array.from({ length: 17_000 }, (_, i) => patch("A", i, i + 1));
  const failing = await indexOf(large, [patch("A", 20_000, 20_001)]);
  // Counting reads only the footer, so damage that no checksum shows is met after the first rows.
  const part = failing.lastSeen.parts[1]!;
  const file = join(failing.store.location, part.file);
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.fill(0xff, 4, bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8)));
  part.sha256 = createHash("sha256").update(bytes).digest("hex");
  const errors: unknown[] = [];
  const { url, get } = await served(failing, { onError: (error) => errors.push(error) });

  const response = await get("patches?format=csv");
  expect(response.status).toBe(200);
  await expect(response.text()).rejects.toThrow();
  expect(errors).toHaveLength(1);

  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write("GET /api/v1/patches?format=csv HTTP/1.0\r\nHost: localhost\r\n\r\n");
  await expect(socket.toArray()).rejects.toMatchObject({ code: "ECONNRESET" });
});

test("bad options are refused before it listens", async () => {
  for (const options of [
    { token: "" },
    { port: 70_000 },
    { maxQueries: 0 },
    { defaultCodes: "X" },
  ]) {
    await expect(serve(new Index(catalog), options)).rejects.toMatchObject({
      code: "invalid-input",
    });
  }
});
