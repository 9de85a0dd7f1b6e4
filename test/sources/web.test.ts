import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { SourceReader } from "../../src/sources/source-reader.js";
import { HttpStore } from "../../src/store/http.js";
import { archiveOf } from "../scan/archives.js";
import { webServer } from "../support/web-server.js";

const reader = new SourceReader();
afterAll(() => reader.close());

const SPANS = [
  { offset: 2, length: 3 },
  { offset: 8, length: 5 },
];
const textsAt = async (url: string) =>
  (await reader.read(`${url}/a`, SPANS, { atOnce: 1 }))!.bytes.map((bytes) =>
    Buffer.from(bytes).toString(),
  );

it("reads ranges and whole objects from a server that compresses whatever it is asked", async () => {
  const root = archiveOf({ a: "0123456789" });
  const packed = gzipSync(readFileSync(join(root, "a")));
  const { url } = await webServer(root, {
    before({ headers }, outgoing) {
      expect(headers["accept-encoding"]).toBe("identity");
      outgoing.writeHead(headers.range ? 206 : 200, { "content-encoding": "gzip" });
      outgoing.end(headers.range ? packed.subarray(2, 5) : packed);
    },
  });
  expect(await textsAt(url)).toEqual(["234", "89"]);
  const store = await HttpStore.open(url);
  expect(Buffer.from((await store.get("a"))!).toString()).toBe("0123456789");
  store.close();
});

it("waits as long as Retry-After says, unless that is too long", async () => {
  const times: number[] = [];
  let seconds = 1;
  const { url } = await webServer(archiveOf({ a: "0123456789" }), {
    before: (_, outgoing) =>
      times.push(performance.now()) === 1 &&
      outgoing.writeHead(429, { "retry-after": seconds }).end(),
  });
  expect(await textsAt(url)).toEqual(["234", "89"]);
  expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(1000);
  [seconds, times.length] = [86_400, 0];
  await expect(textsAt(url)).rejects.toThrow("the server answered 429 (Retry-After: 86400)");
  expect(times).toHaveLength(1);
});
