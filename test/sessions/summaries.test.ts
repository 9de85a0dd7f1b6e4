/** Answers from the log's summaries of runs are those that the rows give. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { decodeCommit, encodeCommit } from "../../src/catalog/commit.js";
import { commitKey } from "../../src/catalog/layout.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { readHoldings } from "../../src/read/availability/holdings.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { listCoverage } from "../../src/sessions/coverage/coverage.js";
import { recordedLines } from "../../src/sessions/coverage/recorded-lines.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { listStatus } from "../../src/sessions/status.js";
import { LoggedSignatures } from "../../src/sessions/streams/logged-signatures.js";
import { writeBatch } from "../../src/write/batch.js";
import { correct } from "../../src/write/correct.js";
import { removeSources } from "../../src/write/remove.js";
import { invalidateSet } from "../../src/write/sets.js";
import { toFormat1 } from "../catalog/format-1.js";
import { scratchFolder } from "../support/scratch.js";
import { asking, at, during, indexOf, ns, patch, spans } from "./archive.js";

/** The same index, as a reader that ignores summaries sees it. */
const withoutSummaries = (catalog: Catalog) =>
  asking({
    store: catalog.store,
    ledger: async (snapshot) => catalog.ledger(await catalog.snapshot(snapshot.version)),
    async snapshot(asOf) {
      const snapshot = await catalog.snapshot(asOf);
      return { ...snapshot, parts: snapshot.parts.map(({ runSummary: _, ...part }) => part) };
    },
  } as Catalog);

async function answers(query, rules = {}) {
  return {
    sessions: await listSessions(query, rules),
    gaps: await listGaps(query, rules),
    coverage: await listCoverage(query, { ...rules, bins: 3 }),
    status: (await listStatus(query, rules)).map(({ age: _, ...row }) => row),
    timeline: (await recordedLines(query, rules)).value,
    fdsn: await readHoldings(await resolveQuery(query)),
  };
}

/** Files of one arm that follow one another, with the faults of real ones. */
const anySpell = fc
  .record({
    station: fc.constantFrom("A", "A", "B"),
    from: fc.nat(6),
    files: fc.integer({ min: 1, max: 6 }),
    rate: fc.constantFrom(100, 100, 100, 10),
    gauge_length: fc.constantFrom(10, 10, 10, 20),
    set: fc.constantFrom(undefined, undefined, "old"),
    folder: fc.constantFrom("x", "x", "copy"),
    ids: fc.constantFrom("none", "one", "each"),
    fault: fc.constantFrom("", "", "", "jitter", "late", "overlap", "uneven", "logged"),
  })
  .map(({ station, from, files, rate, gauge_length, set, folder, ids, fault }) =>
    Array.from({ length: files }, (_, i) => {
      const slot = 4 * from + i;
      // No two patches of different streams start together, since either might then come first.
      const offset = gauge_length * 1e-7 + rate * 1e-9 + (set ? 1e-5 : 0);
      const start = 10 * slot + offset + (fault === "late" ? (i % 3) * 0.004 : 0);
      const acquisition_id = { one: `run ${from}`, each: `file ${slot}` }[ids];
      const step = { jitter: ns(1 / rate) + BigInt(i % 3), uneven: null }[fault];
      const heat = { kind: "numeric", dims: ["time"], min: i, max: i + 1 } as const;
      return patch(`${folder}/${station}/${slot}`, start, fault === "overlap" ? 11 : 10, {
        rate,
        set,
        attrs: { station, gauge_length, shot: slot, ...(acquisition_id && { acquisition_id }) },
        time: step === undefined ? {} : { step },
        coords: fault === "logged" ? { heat } : {},
      });
    }),
  );

const anyAppend = fc
  .array(anySpell, { minLength: 1, maxLength: 3 })
  .map((spells) => [...new Map(spells.flat().map((one) => [one.source_path, one])).values()]);

const anyChange = fc.oneof(
  anyAppend.map((records) => ({ records })),
  fc.constantFrom("*[27]", "x/A/*", "*/1?").map((glob) => ({ remove: `source_path=${glob}` })),
  fc.constantFrom({ invalidate: "old" }, { partRows: 7 }),
  fc
    .constantFrom(
      ["station=B", { attrs: { station: "C" } }],
      [during(45, 95), { shift: { time: "-18s" } }],
      ["source_path=*3", { withdraw: true }],
    )
    .map((correction) => ({ correction })),
);

async function apply(ask, { records, remove, invalidate, partRows, correction }) {
  const { catalog } = ask;
  const snapshot = await catalog.snapshot();
  const isValid = (set) => !snapshot.invalidSets.has(set);
  if (records)
    await writeBatch(catalog, {
      records: records.filter(({ set }) => isValid(set)),
      onWarning() {},
    });
  if (remove) await removeSources(ask(remove));
  if (correction) await correct(ask(correction[0]), { ...correction[1], reason: "wrong" });
  if (partRows) await compact(catalog, { full: true, partRows });
  if (invalidate && (await catalog.ledger(snapshot)).sets.has(invalidate) && isValid(invalidate)) {
    await invalidateSet(catalog, invalidate, { reason: "wrong" });
  }
}

const anyQuestion = fc.tuple(
  fc.constantFrom([], [], ["station=A"], ["station~B|C"], ["shot=0..11"], ["time.step=10ms"]),
  fc.constantFrom([], [], [during(35, 165)], [during(-5, 120)]),
  fc.constantFrom({}, {}, { clip: true }, { maxGap: "15s" }, { tolerance: 1 }, { by: ["station"] }),
  fc.constantFrom({}, {}, { uncorrected: true }, { includeInvalid: true }),
);

test("answers are the same with and without summaries, whatever has been done to the index", {
  timeout: 0,
}, async () => {
  let amended = 0;
  const property = fc.asyncProperty(
    fc.array(anyAppend, { minLength: 3, maxLength: 4 }),
    fc.array(anyChange, { maxLength: 3 }),
    fc.array(anyQuestion, { minLength: 2, maxLength: 2 }),
    async (appends, changes, questions) => {
      const ask = await indexOf(...appends);
      // This one cuts into most parts, so that its commit says what is left of them.
      await removeSources(ask("source_path=*[048]"));
      for (const change of changes) await apply(ask, change);
      const { retractions } = await ask.catalog.snapshot();
      if (retractions.some(({ remaining }) => remaining?.some((left) => left.runSummary)))
        amended++;
      for (const [selectors, window, rules, shown] of questions) {
        const hasPatches = (await listSessions(ask())).length > 0;
        const asked = hasPatches ? [...selectors, ...window] : [];
        expect(await answers({ ...ask(...asked), ...shown }, rules)).toEqual(
          await answers({ ...withoutSummaries(ask.catalog)(...asked), ...shown }, rules),
        );
      }
      expect((await verify(ask.catalog)).damage).toEqual([]);
    },
  );
  await fc.assert(property, { numRuns: 15 });
  expect(amended).toBeGreaterThan(0);
});

/** Ten-second files from two arms, each with an acquisition id of its own. */
const files = (from: number, to: number) =>
  Array.from({ length: 2 * (to - from) }, (_, n) => {
    const [station, slot] = ["AB"[n % 2]!, from + (n >> 1)];
    const attrs = { station, acquisition_id: `${station}${slot}`, operator: `Team ${station}` };
    return patch(`${station}/${slot}`, 10 * slot, 10, { attrs });
  });

test("streams that the log alone gave are known again in rows that a window has to read", async () => {
  const ask = await indexOf(files(0, 20), files(22, 40));
  const inRows = vi.spyOn(LoggedSignatures.prototype, "sql");
  const { value } = await recordedLines(ask(during(35, 265)), {});
  expect(inRows).toHaveBeenCalled();
  const fromRows = await recordedLines(withoutSummaries(ask.catalog)(during(35, 265)), {});
  expect(value).toEqual(fromRows.value);
});

test("no part is opened, even with retractions pending", async () => {
  const ask = await indexOf(files(0, 200), files(200, 400), files(410, 600));
  await removeSources(ask("source_path=B/100,B/300,B/500"));
  for (const folder of ["parts", "retractions"]) {
    rmSync(join(ask.location, folder), { recursive: true });
  }
  const { gaps, sessions, fdsn, status } = await answers(ask("operator~B$", during(0, 6000)));
  expect(spans(gaps)).toEqual([
    [1000, 1010],
    [3000, 3010],
    [4000, 4100],
    [5000, 5010],
  ]);
  expect(gaps[0]!.changed).toEqual(["acquisition_id"]);
  expect(sessions.map(({ patches }) => patches)).toEqual([100, 199, 99, 90, 99]);
  expect(fdsn).toMatchObject([{ stations: ["B"], spans: { length: 5 } }]);
  expect(status).toMatchObject([{ last_sample: at(5999.999) }]);
  await expect(listGaps(ask("source_path=B/*"))).rejects.toThrow();
});

test("a summary is small however many ids there are, and is left out if there are too many runs", async () => {
  const broken = files(1000, 3000).filter((_, n) => n % 6 > 1);
  const ask = await indexOf(files(0, 1000), broken, files(-150, 0));
  const [long, gappy, short] = (await ask.catalog.snapshot()).parts;
  const lengthOf = ({ runSummary }) => JSON.stringify(runSummary).length;
  expect(lengthOf(long)).toBeLessThan(lengthOf(short) + 10);
  expect(gappy!.runSummary).toEqual({ keys: [] });
  expect(await listGaps(ask("station=A"))).toHaveLength(667);
});

test("an index in format 1 has none, until it is compacted", async () => {
  const { store } = await Catalog.open(scratchFolder(), { create: true });
  await writeBatch(await Catalog.open(store), { records: files(0, 3) });
  await toFormat1(store);
  const catalog = await Catalog.open(store);
  expect(readFileSync(join(catalog.store.location, commitKey(1)), "utf8")).not.toContain("run_");
  expect((await compact(catalog, { upgrade: true })).partsAdded).toBe(1);
  expect(catalog.lastSeen.parts[0]!.runSummary!.groups).toHaveLength(2);
  expect(catalog.lastSeen.format.writerFeatures).toContain("run_summaries");
  expect((await compact(catalog, { upgrade: true })).partsAdded).toBe(0);
});

test.each([
  [1, "holds other runs than", (commit) => commit.addParts[0]],
  [4, "after retractions", (commit) => commit.addRetractions[0].remaining[0]],
])("verify finds a false summary in commit %i", async (version, fault, holder) => {
  const ask = await indexOf(files(0, 5), files(5, 10), files(10, 15));
  await removeSources(ask("source_path=A/2,A/7,A/12"));
  const path = join(ask.location, commitKey(version));
  const commit = decodeCommit(readFileSync(path), path, version, new Map());
  holder(commit).runSummary.groups[0].runs[0][4]++;
  rmSync(path);
  writeFileSync(path, encodeCommit(commit));
  expect((await verify(ask.location)).damage).toEqual([
    { file: expect.stringContaining("parts/"), fault: expect.stringContaining(fault) },
  ]);
});
