/** Real processes on one index. SPOOLHOUSE_STRESS_SECONDS makes the run longer. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import type { CommitRecord } from "../../src/catalog/commit.js";
import { history } from "../../src/catalog/history.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { rowsOf } from "../catalog/patches.js";
import { scratchLocation } from "../support/stores.js";
import { batchId, batchOf } from "./batches.js";

const SECONDS = Number(process.env.SPOOLHOUSE_STRESS_SECONDS ?? 15);
const JOB = fileURLToPath(new URL("job.ts", import.meta.url));
const ROLES = { writer: 8, compactor: 2, vacuum: 1 };
const LONGEST_LIFE_MS = 5000;

interface Job {
  role: string;
  number: number;
  /** The version that it reported after each step. A writer starts again at the first it lacks. */
  acknowledged: number[];
  kills: number;
}

/** The clock starts at its first step, so that the kill finds it at work rather than loading. */
async function runUntilKilled(index: string, job: Job, lifeMs: number, stop: AbortSignal) {
  const args = [index, job.role, job.number, job.acknowledged.length].map(String);
  const child = spawn(process.execPath, ["--import", "tsx", JOB, ...args]);
  const kill = () => child.kill("SIGKILL");
  stop.addEventListener("abort", kill);
  const ending = Promise.all([once(child, "close"), text(child.stderr)]);
  let timer: NodeJS.Timeout | undefined;
  for await (const line of createInterface(child.stdout)) {
    job.acknowledged.push(Number(line));
    timer ??= setTimeout(kill, lifeMs);
  }
  const [[, signal], stderr] = await ending;
  clearTimeout(timer);
  stop.removeEventListener("abort", kill);
  expect(signal, `${job.role} ${job.number} ended by itself: ${stderr}`).toBe("SIGKILL");
  job.kills++;
}

/**
 * Runs for the time asked, and on a slow machine until every job has been killed once and a vacuum,
 * which waits for a compaction, has committed.
 */
async function runJobs(index: string, catalog: Catalog): Promise<Job[]> {
  const jobs = Object.entries(ROLES).flatMap(([role, count]) =>
    Array.from(
      { length: count },
      (_, number): Job => ({ role, number, acknowledged: [], kills: 0 }),
    ),
  );
  const lives = fc.sample(fc.noBias(fc.nat(LONGEST_LIFE_MS)), 1000);
  const deadline = Date.now() + SECONDS * 1000;
  const stoppers = jobs.map(() => new AbortController());
  const stopAll = () => stoppers.map((stopper) => stopper.abort());
  const keepRunning = async (job: Job, i: number) => {
    const { signal } = stoppers[i]!;
    while (!signal.aborted) {
      await runUntilKilled(
        index,
        job,
        lives[(job.kills * jobs.length + i) % lives.length]!,
        signal,
      );
      if (Date.now() < deadline || jobs.some(({ kills }) => kills === 0)) continue;
      if ((await catalog.snapshot()).oldestVersion > 0) stopAll();
    }
  };
  await Promise.all(jobs.map(keepRunning)).finally(stopAll);
  return jobs;
}

test("with 8 writers, 2 compactors and a vacuum under kill -9, nothing is lost or doubled", {
  timeout: (SECONDS + 240) * 1000,
}, async ({ annotate }) => {
  const index = scratchLocation();
  const catalog = await Catalog.open(index, { create: true });
  const jobs = await runJobs(index, catalog);
  const commits: CommitRecord[] = [];
  for await (const commit of history(catalog)) commits.unshift(commit);

  const appends = commits.filter(({ operation }) => operation === "append");
  const versions = new Map(appends.map(({ key, version }) => [key!, version]));
  expect(versions.size, "each batch is in the log once").toBe(appends.length);
  for (const { number, acknowledged } of jobs.filter(({ role }) => role === "writer")) {
    const logged = acknowledged.map((_, sequence) => versions.get(batchId(number, sequence)));
    expect(logged, `what writer ${number} was told`).toEqual(acknowledged);
  }

  const writes = [...versions.keys()].flatMap(batchOf);
  const lastWrites = new Map(writes.map((patches) => [patches[0]!.source_path, patches]));
  const expected = [...lastWrites.values()]
    .flat()
    .map((patch) => `${patch.source_path}/${patch.source_patch_id}=${patch.source_format}`)
    .sort();
  expect(await rowsOf(catalog.store, await catalog.snapshot())).toEqual(expected);
  expect((await verify(catalog)).damage).toEqual([]);
  await compact(catalog, { full: true });
  expect(await rowsOf(catalog.store, await catalog.snapshot())).toEqual(expected);

  const count = (name: string) => commits.filter(({ operation }) => operation === name).length;
  expect(Math.min(count("compact"), count("vacuum")), "upkeep took part").toBeGreaterThan(0);
  const kills = jobs.reduce((sum, job) => sum + job.kills, 0);
  await annotate(
    `${appends.length} appends, ${count("compact")} compactions, ${count("vacuum")} vacuums, ${kills} kills`,
  );
  catalog.close();
});
