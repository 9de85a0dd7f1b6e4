/** The jobs whose peak memory is measured. Each checks its result. */
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import type { Index } from "spoolhouse";
import { timed, withIndex } from "./measure.js";
import { patchAt, patches, SECOND, startOf } from "./workload.js";

function* oneArm(total: number, arm: number): Iterable<ReturnType<typeof patchAt>> {
  for (let n = arm; n < total; n += 4) yield patchAt(n);
}

const TASKS: Record<string, (index: Index, total: number, arm: number) => Promise<void>> = {
  async append(index, total) {
    strictEqual((await index.append(patches(total))).patches, total);
  },
  async "append-tables"(index, total) {
    const { patchTables } = await import("./workload-table.js");
    for (const table of patchTables(total)) strictEqual((await index.append(table)).replaced, 0);
  },
  async replace(index, total) {
    strictEqual((await index.append([patchAt(total / 2)])).replaced, 1);
    // The large part is left alone, so this merges only small appends.
    ok((await index.compact()).rowsWritten < 131_072);
  },
  async "append-arm"(index, total, arm) {
    await index.append(oneArm(total, arm));
  },
  async "append-singly"(index, total, writer) {
    for (let n = 0; n < total; n++) await index.append([patchAt(writer * total + n)]);
  },
  async "append-again"(index, total) {
    for (let n = 0; ; n = (n + 4) % total) await index.append(patches(n + 4, n));
  },
  async compact(index, total) {
    // The last rows of a step may be written again by the next.
    const { rowsWritten } = await index.compact({ full: true });
    ok(rowsWritten >= total && rowsWritten <= (total * 8) / 7);
    strictEqual(await index.select().count(), total);
  },
  async correct(index, total) {
    const changes = { shift: { time: "-18s" }, attrs: { network: "XX" }, reason: "A benchmark" };
    const { patches, examples } = await index.select("station=*").correct(changes);
    strictEqual(patches, total);
    const [before, after] = [examples[0]!.before!, examples[0]!.after!];
    strictEqual(after.coords.time!.min, (before.coords.time!.min as bigint) - 18n * SECOND);
  },
  async revert(index, total) {
    strictEqual((await index.revertCorrection(1)).patches, total);
    deepStrictEqual(await index.select().limit(1).toArray(), [patchAt(0)]);
  },
  async stream(index, total) {
    let rows = 0;
    for await (const batch of index.select().arrowBatches()) {
      strictEqual(batch.getChild("source_path")!.get(0), patchAt(rows).source_path);
      rows += batch.numRows;
    }
    strictEqual(rows, total);
  },
  async windows(index, total) {
    // One event for each 130 patches makes 100,000 at 13 million. Some cross the end of a file.
    const count = Math.floor(total / 130);
    const windows = Array.from({ length: count }, (_, n) => ({
      time: startOf(1) + BigInt(n) * 323n * SECOND,
    }));
    let pieces = 0;
    for await (const piece of index.select().chunk({ windows, before: "5s", after: "10s" })) {
      strictEqual(piece.samples, 15_000);
      const shot = Number((piece.start - startOf(0)) / (10n * SECOND));
      strictEqual(piece.members[0]!.source_path, patchAt(shot * 4 + piece.stream.id).source_path);
      pieces++;
    }
    strictEqual(pieces, 4 * count);
  },
  async sessions(index, total) {
    const found = await index.select().sessions();
    const whole = { start: startOf(0), end: startOf(total / 4), patches: total / 4 };
    deepStrictEqual(
      found.map(({ start, end, patches }) => ({ start, end, patches })),
      [whole, whole, whole, whole],
    );
  },
};

const [name, location, total, extra] = process.argv.slice(2) as string[];
const ms = await timed(() =>
  withIndex(location!, (index) => TASKS[name!]!(index, Number(total), Number(extra))),
);
// `resourceUsage().maxRSS` would start from the parent's memory.
const peakKiB = /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))![1];
console.log(JSON.stringify({ ms, peakMiB: Number(peakKiB) / 1024 }));
