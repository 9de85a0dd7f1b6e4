/** A watcher, an appender, a compactor and the server on one index. None of them may grow. */
import { ok, strictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Index, updateArchive } from "spoolhouse";
import { writeProdml } from "../../test/fixtures/hdf5/prodml.js";
import type { Bench } from "../bench.js";
import { CLI, here, median, withIndex } from "../measure.js";
import type { Result } from "../report.js";
import { bodyOf, mebibytes, startServer } from "../server.js";
import { patches, startOf } from "../workload.js";

/** Patches and files are written again and again, so that the index itself does not grow. */
const PATCHES = 2000;
const FILES = 200;
const PAUSE_MS = 500;

function start(...args: string[]) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  return {
    memoryMiB() {
      ok(child.exitCode === null && child.signalCode === null, `${args.join(" ")} has ended.`);
      return mebibytes(child, "VmRSS");
    },
    stop: () => Promise.all([child.kill(), exited]),
  };
}

function writeFile(archive: string, n: number): void {
  const hidden = join(archive, ".next");
  writeProdml(hidden, { start: startOf(n % FILES), samples: 10_000 });
  renameSync(hidden, join(archive, `${n % FILES}.h5`));
}

async function checkAllCommitted(index: Index): Promise<void> {
  const operations = new Set<string>();
  for await (const { operation } of index.log({ limit: 500 })) operations.add(operation);
  for (const each of ["update", "append", "compact"]) ok(operations.has(each), `No late ${each}.`);
  strictEqual(await index.select().count(), PATCHES + FILES);
}

export async function* soak(bench: Bench, commits: number): AsyncIterable<Result> {
  const archive = bench.newPlace();
  mkdirSync(archive);
  for (let n = 0; n < FILES; n++) writeFile(archive, n);
  await updateArchive(archive);
  await withIndex(archive, (index) => index.append(patches(PATCHES)));

  // A small cache is full long before the middle.
  const server = await startServer(archive, ["--patch-cache-mib", "4"]);
  const processes = {
    "`update --watch`": start(CLI, "update", archive, "--interval", `${PAUSE_MS}ms`),
    "An appender": start("--import", "tsx", here("task.ts"), "append-again", archive, `${PATCHES}`),
    "`compact --every`": start(CLI, "compact", archive, "--every", `${4 * PAUSE_MS}ms`),
    "`serve`": server,
  };
  const all = Object.values(processes);
  const samples: { progress: number; memory: number[] }[] = [];
  await withIndex(archive, async (index) => {
    for (let n = 0, progress = 0; progress < 1; n++) {
      writeFile(archive, n);
      const shot = (n * 7) % (PATCHES / 4);
      const answer = await bodyOf(`${server.url}/api/v1/patches?select=shot=${shot}`);
      strictEqual(answer.match(/"source_path"/g)?.length, 4);
      await setTimeout(PAUSE_MS);
      progress = (await index.snapshot()).version / commits;
      samples.push({ progress, memory: all.map((each) => each.memoryMiB()) });
    }
    await checkAllCommitted(index);
  }).finally(() => Promise.all(all.map((each) => each.stop())));

  const during = (from: number, to: number, at: number) =>
    median(
      samples.flatMap(({ progress, memory }) =>
        progress >= from && progress < to ? memory[at]! : [],
      ),
    );
  for (const [at, name] of Object.keys(processes).entries()) {
    yield {
      name: `${name}, after ${commits.toLocaleString("en-US")} commits`,
      value: during(0.9, 1, at),
      unit: "MiB",
      baseline: { name: "halfway", value: during(0.45, 0.55, at) },
      target: { atMost: 1.1 },
    };
  }
}
