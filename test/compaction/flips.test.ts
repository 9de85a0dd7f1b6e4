/** One flipped bit anywhere in an index gives an error, or the same answer. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openIndex, verifyIndex } from "../../src/index.js";
import { patch, patches } from "../corrections/indexes.js";
import { scratchFolder } from "../support/scratch.js";

/** For the long mode: `SPOOLHOUSE_FLIPS=1000 npx vitest run test/compaction/flips`. */
const numRuns = Number(process.env.SPOOLHOUSE_FLIPS ?? 8);

const WINDOW = "time=2024-03-01T00:10..2024-03-01T00:20";

async function gather(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const READS = {
  select: (index) => index.select().toArray(),
  paths: (index) => index.select(WINDOW).paths(),
  uncorrected: (index) => index.select(WINDOW).uncorrected().toArray(),
  count: (index) => index.select("shot=3..90").count(),
  csv: async (index) =>
    Buffer.concat(
      (await gather(index.select().tables.patches().bytes("csv"))).map((bytes) =>
        Buffer.from(bytes),
      ),
    ).toString(),
  explain: async (index) => (await index.select(WINDOW).explain()).rows,
  sessions: (index) => index.select("shot=0..").sessions(),
  gaps: (index) => index.select().gaps(),
  coverage: (index) => index.select().coverage(),
  availability: (index) => index.select().availability(),
  chunk: (index) => gather(index.select(WINDOW).chunk({ size: "1m" })),
  stats: (index) => index.select().stats({ of: ["shot"] }),
  info: (index) => index.info(),
  fields: (index) => index.fields(),
  sets: (index) => index.sets(),
  sql: (index) => index.sql("SELECT sum(shot), max(time_max), min(source_path) FROM patches"),
};

async function answerOf(location: string, read) {
  const index = await openIndex(location);
  return read(index).finally(() => index.close());
}

async function fill(location: string): Promise<void> {
  const index = await openIndex(location, { create: true });
  await index.createSet({ name: "raw" });
  const records = patches(300).map((_, shot) => patch(shot, { shot }));
  await index.append(records.slice(0, 150), { set: "raw" });
  await index.append(records.slice(160));
  await index.select("shot=200..").correct({ shift: { time: "1s" }, reason: "A slow clock" });
  await index.append([patch(70, { shot: 700 })]);
  await index.vacuum({ keep: "0s" });
  await index.append([patch(71, { shot: 17 })]);
  await index.close();
}

test("no reader gives another answer for a flipped bit", { timeout: 0 }, async () => {
  const location = scratchFolder();
  await fill(location);
  const sound = {};
  for (const [name, read] of Object.entries(READS)) sound[name] = await answerOf(location, read);
  const everyFile = readdirSync(location, { recursive: true });
  const log = everyFile
    .filter((file) => file.endsWith(".json"))
    .map((file) => readFileSync(join(location, file), "utf8"))
    .join();
  // A batch that is encoded again for a correction leaves a part that no commit names, for vacuum.
  const isInIndex = (file: string) => !file.endsWith(".parquet") || log.includes(file);
  const filesIn = (pattern: RegExp) =>
    fc.constantFrom(...everyFile.filter((file) => pattern.test(file) && isInIndex(file)).sort());
  const files = fc.oneof(
    { weight: 4, arbitrary: filesIn(/\.parquet$/) },
    filesIn(/\.json(\.gz)?$/),
  );
  let errors = 0;

  async function flip(file: string, place: number): Promise<void> {
    const bytes = readFileSync(join(location, file));
    const flipped = Buffer.from(bytes);
    flipped[(place >> 3) % bytes.length] ^= 1 << (place & 7);
    writeFileSync(join(location, file), flipped);
    for (const [name, read] of Object.entries(READS)) {
      const outcome = await answerOf(location, read).then(
        (answer) => ({ answer }),
        ({ code }) => ({ code }),
      );
      if ("code" in outcome) errors++;
      expect(outcome, name).toEqual(
        "code" in outcome ? { code: "damaged" } : { answer: sound[name] },
      );
    }
    expect((await verifyIndex(location)).damage).toMatchObject([{ file }]);
    writeFileSync(join(location, file), bytes);
  }
  await fc.assert(fc.asyncProperty(fc.noBias(files), fc.noBias(fc.nat()), flip), {
    numRuns,
    endOnFailure: true,
  });
  expect(errors).toBeGreaterThan(numRuns);
});
