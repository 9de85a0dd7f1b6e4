/** The server with answers that are long, and with clients that do not read them. */
import { ok, strictEqual } from "node:assert";
import { formatTime, type PatchRecord } from "spoolhouse";
import type { Suite } from "../bench.js";
import { median, medians, timed, withIndex } from "../measure.js";
import type { Result } from "../report.js";
import { bodyOf, responseTo, startServer } from "../server.js";
import { patches, SECOND, startOf } from "../workload.js";

const PAGE_ROWS = 1000;

/** Each lacks its last second, so there is a gap after every patch but each arm's last. */
function* brokenPatches(total: number): Iterable<PatchRecord> {
  for (const record of patches(total)) {
    const time = record.coords.time!;
    Object.assign(time, { max: (time.max as bigint) - SECOND, count: 9000 });
    yield record;
  }
}

async function* pagesOfGaps(url: string, total: number): AsyncIterable<Result> {
  let [cursor, rows] = ["", 0];
  const page = async (): Promise<void> => {
    const answer = JSON.parse(await bodyOf(`${url}/api/v1/gaps?limit=${PAGE_ROWS}${cursor}`));
    const shot = rows % (total / 4 - 1);
    strictEqual(answer.rows[0].end, formatTime(startOf(shot + 1)));
    rows += answer.rows.length;
    cursor = answer.next ? `&cursor=${answer.next}` : "";
  };
  const gaps = (total - 4).toLocaleString("en-US");
  yield { name: `The first page of ${gaps} gaps`, value: await timed(page), unit: "ms" };
  const later: number[] = [];
  while (cursor) later.push(await timed(page));
  strictEqual(rows, total - 4);

  const few = `select=station=ARM0&select=time=..${formatTime(startOf(PAGE_ROWS))}&clip=true`;
  const { whole } = await medians(21, {
    async whole() {
      const answer = JSON.parse(await bodyOf(`${url}/api/v1/gaps?limit=${PAGE_ROWS}&${few}`));
      strictEqual(answer.rows.length, PAGE_ROWS);
    },
  });
  const baseline = { name: "the same rows as a whole answer, cached", value: whole };
  yield { name: "A later page", value: median(later), unit: "ms", baseline, target: { atMost: 2 } };
}

async function* stalledDownloads(url: string): AsyncIterable<Result> {
  const download = `${url}/api/v1/patches?format=jsonl`;
  const stalled = await Promise.all([0, 1, 2, 3].map(() => responseTo(download)));
  for (const response of stalled) response.on("error", () => {});
  strictEqual(JSON.parse(await bodyOf(`${url}/api/v1/health`)).status, "busy");
  const [fdsn, next] = await Promise.all([
    timed(async () => ok(await bodyOf(`${url}/fdsnws/availability/1/query?end=2024-01-01T01:00`))),
    timed(async () => ok(await bodyOf(`${download}&limit=1`))),
  ]);
  for (const response of stalled) response.destroy();
  yield { name: "FDSN, behind four stalled downloads", value: fdsn, unit: "ms" };
  yield { name: "Another download", value: next, unit: "ms", target: { atMost: 30_000 } };
}

export const longAnswers: Suite = async function* (bench) {
  // The server's own limit on rows.
  const total = Math.min(bench.total, 1_000_000);
  const location = bench.newPlace();
  await withIndex(location, (index) => index.append(brokenPatches(total)));
  const server = await startServer(location);
  try {
    yield* pagesOfGaps(server.url, total);
    const value = server.peakMiB();
    yield { name: "The server's peak memory", value, unit: "MiB", target: { atMost: 1024 } };
    yield* stalledDownloads(server.url);
  } finally {
    await server.stop();
  }
};
