/** Clients that stop reading, against a download far larger than the sockets' buffers. */
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { beforeAll, expect, test, vi } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { indexOf, patch, served } from "./server.js";

let catalog: Catalog;

beforeAll(async () => {
  const attrs = { station: "A", note: "x".repeat(20_000) };
  catalog = await indexOf(Array.from({ length: 1500 }, (_, i) => patch("A", i, i + 1, { attrs })));
});

/** Has the headers, and reads no further. */
async function stalled(url: string, query = "format=jsonl"): Promise<IncomingMessage> {
  const request = get(`${url}/api/v1/patches?${query}`, { agent: false }).on("error", () => {});
  const [response] = await once(request, "response");
  return response.on("error", () => {});
}

test("a client that stops reading is dropped, and the next download goes ahead", async () => {
  const api = await served(catalog, { maxDownloads: 1, stallTimeoutMs: 1000 });
  const response = await stalled(api.url);
  expect(await (await api.get("patches?format=csv&columns=station&limit=1")).text()).toBe(
    "station\nA\n",
  );
  await expect(finished(response.resume())).rejects.toThrow();
});

test("while downloads are all taken, health says so, waiting ends in 503, and FDSN answers", async () => {
  const limits = { maxDownloads: 1, stallTimeoutMs: 600_000, queueTimeoutMs: 100 };
  const api = await served(catalog, limits);
  const response = await stalled(api.url);
  expect(await api.json("health")).toMatchObject({ status: "busy" });
  const refused = await api.get("gaps?format=csv");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "5"]);
  expect((await refused.json()).message).toContain("busy with other requests for 100ms");
  const fdsn = await fetch(`${api.url}/fdsnws/availability/1/query?format=request`);
  expect(await fdsn.text()).toMatch(/^XX A /);
  response.destroy();
  await vi.waitFor(async () => expect((await api.json("health")).status).toBe("ok"), 60_000);
});

test("a client that stops reading a page is dropped too", async () => {
  const api = await served(catalog, { stallTimeoutMs: 100 });
  const { socket } = await stalled(api.url, "limit=1500");
  // A client that does not read learns of the reset when it next writes.
  await vi.waitFor(
    () => {
      socket.write("\r\n");
      expect(socket.destroyed).toBe(true);
    },
    { timeout: 60_000, interval: 1000 },
  );
});
