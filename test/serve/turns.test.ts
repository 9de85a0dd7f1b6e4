/** The queue, the time limit, hanging up and the cache, against a query that would never end. */
import Fastify from "fastify";
import { beforeAll, expect, test, vi } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { hangUpSignal } from "../../src/serve/abort.js";
import { Cache } from "../../src/serve/cache.js";
import { Gate } from "../../src/serve/gate.js";
import { indexOf, patch, served } from "./server.js";

let catalog: Catalog;

beforeAll(async () => {
  catalog = await indexOf([patch("A", 0, 10)]);
});

const endless = () => queryRows(catalog.store, "SELECT sum(hash(i)) FROM range(1e15::BIGINT) t(i)");
const staying = () => new AbortController().signal;

test("a client that hangs up interrupts DuckDB, and frees its place", async () => {
  const gate = new Gate({ waitMs: 600_000, running: 1, waiting: 1, timeoutMs: 600_000 });
  const client = new AbortController();
  let query: Promise<unknown> | undefined;
  const app = Fastify({ forceCloseConnections: true }).get("/", (_, reply) =>
    gate.run(hangUpSignal(reply), () => {
      query = endless();
      setTimeout(() => client.abort(), 200);
      return query;
    }),
  );
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  await expect(fetch(url, { signal: client.signal })).rejects.toThrow();
  await expect(query).rejects.toThrow("The client hung up");
  expect(await gate.run(staying(), async () => "next")).toBe("next");
  await app.close();
});

test("a query is stopped at its time limit, even one that has barely begun", async () => {
  for (const timeoutMs of [1, 200]) {
    const gate = new Gate({ waitMs: 600_000, running: 1, waiting: 0, timeoutMs });
    await expect(gate.run(staying(), endless)).rejects.toMatchObject({ status: 504 });
    await gate.idle();
  }
  const { refusal } = await served(catalog, { queryTimeoutMs: 1 });
  // Sessions of some paths need DuckDB, where others come from the log at once.
  expect(await refusal("sessions?select=source_path=*0*")).toMatch(/^504 .*limit of 1ms/);
});

test("jobs wait in order, leave the queue on hanging up, and are refused once it is full", async () => {
  const gate = new Gate({ waitMs: 600_000, running: 1, waiting: 3, timeoutMs: 600_000 });
  const ran: string[] = [];
  const job = (name: string, signal = staying()) => gate.run(signal, async () => ran.push(name));
  const leaver = new AbortController();
  const jobs = [job("a"), job("b"), job("leaves", leaver.signal), job("c"), job("refused")];
  leaver.abort();
  const outcomes = await Promise.allSettled([...jobs, job("d")]);
  expect(ran).toEqual(["a", "b", "c", "d"]);
  expect(outcomes[4]).toMatchObject({ reason: { status: 503 } });
});

test("the cache drops what was least recently used, and keeps no failure", async () => {
  const cache = new Cache(25_000);
  const computed: string[] = [];
  const get = (key: string) =>
    cache.get(key, staying(), async () => {
      computed.push(key);
      if (key === "fails") throw new Error(key);
      return { value: key, bytes: key === "huge" ? 30_000 : 10_000 };
    });
  for (const key of "a b a c a b huge huge fails fails a".split(" "))
    await get(key).catch(() => {});
  expect(computed.join(" ")).toBe("a b c b huge huge fails fails");
});

test("clients share one computation, which stops only when all have left", async () => {
  const cache = new Cache(1000);
  const compute = vi.fn((_: AbortSignal) => new Promise<never>(() => {}));
  const clients = [new AbortController(), new AbortController()];
  const answers = clients.map(({ signal }) => cache.get("key", signal, compute));
  expect(compute).toHaveBeenCalledOnce();
  for (const [i, client] of clients.entries()) {
    client.abort();
    await expect(answers[i]).rejects.toThrow();
    expect(compute.mock.calls[0]![0].aborted).toBe(i === 1);
  }
});
