import fc from "fast-check";
import type { Intervals } from "../../src/catalog/log/log.js";
import { isInShard, type Shard } from "../../src/scan/shard.js";
import type { SimulatedRule } from "./correction-model.js";

export const HOUR_NS = 3_600_000_000_000n;

/** `files` is the archive as this scan lists it: for each path, a stamp that stands for size and mtime. */
export interface Scan {
  kind: "update" | "reconcile" | "rebuild";
  shard?: Shard | undefined;
  files: Record<string, number>;
  set?: string;
}

export interface Append {
  kind: "append";
  paths: string[];
  patches: number;
  key?: string;
  set?: string;
  observes: boolean;
}

export type Operation =
  | Append
  /** They wait for one catalog at the same time, and so may share a commit. */
  | { kind: "append-together"; appends: Append[] }
  /** Drops a live part as if it were damaged. `part` picks which. */
  | { kind: "repair"; part: number }
  | Scan
  | { kind: "set-pattern"; pattern: string }
  | { kind: "set-layout"; description: string }
  | { kind: "set-zone"; zone: string }
  | { kind: "add-to-set"; name: string; paths: string[] }
  | ({ kind: "correct" } & SimulatedRule)
  | { kind: "revert"; id: number }
  | { kind: "upgrade" }
  | { kind: "remake"; format: number; longer: number }
  | { kind: "remove"; paths: string[] }
  | { kind: "compact" }
  | { kind: "vacuum"; keepHours: number }
  | { kind: "create-set"; name: string; inputs: string[] }
  | { kind: "create-matching-set"; name: string; paths: string[] }
  | { kind: "invalidate-set"; name: string }
  | { kind: "create-tag"; name: string; back: number }
  | { kind: "delete-tag"; name: string }
  | { kind: "read"; back: number; byTime: boolean }
  | { kind: "reopen" };

export const isScan = (operation: Operation): operation is Scan => "files" in operation;

/** Processes that share an index. The seed decides how they interleave, and which calls fail. */
export interface Schedule {
  seed: number;
  faultPercent: number;
  format: number;
  intervals: Intervals;
  processes: { skewHours: number; operations: Operation[] }[];
}

/** Every schedule starts with these sets, the second derived from the first. */
export const FIRST_SETS = ["raw", "stack"] as const;

/** The attrs that patterns take from a path. */
export const PATTERN_NAMES = ["arm", "day"];

const kind = <Kind extends Operation["kind"]>(name: Kind) => fc.constant(name);
const PATHS = ["a", "b", "c", "d", "e"];
const format = fc.constantFrom(1, 2);
const paths = fc.subarray(PATHS, { minLength: 1, maxLength: 2 });
const anySet = fc.constantFrom(...FIRST_SETS, "picks", "map");
const tag = fc.constantFrom("paper", "thesis");
const back = fc.nat(4);
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.oneof(fc.constant(undefined), value);

/** With few stamps, a file often looks like a renamed one. */
const files = fc
  .tuple(
    fc.subarray(PATHS, { minLength: 1, maxLength: 3 }),
    fc.shuffledSubarray([1, 2, 3], { minLength: 3 }),
  )
  .map(([names, stamps]) => Object.fromEntries(names.map((name, i) => [name, stamps[i]!])));
const scanOf = (name: Scan["kind"]) =>
  fc.record({ kind: kind(name), files, set: sometimes(fc.constantFrom(...FIRST_SETS)) });

const append = fc
  .record({
    kind: kind("append"),
    paths,
    patches: fc.integer({ min: 1, max: 2 }),
    key: sometimes(fc.constantFrom("monday", "tuesday", "friday")),
    set: fc.oneof(fc.constant(undefined), sometimes(anySet)),
    observes: fc.constantFrom(false, false, false, true),
  })
  // A withdrawn patch that is left out keeps its set. The model gives a source at most one.
  .map((append) => (append.set ? { ...append, patches: 2 } : append));

/** Some updates are one of two jobs that share the archive, and list only their own files. */
const update = fc
  .tuple(scanOf("update"), fc.constantFrom(undefined, undefined, 0, 1))
  .map(([scan, index]): Scan => {
    const shard = index === undefined ? undefined : { index, count: 2 };
    const own = Object.entries(scan.files).filter(([path]) => isInShard(path, shard));
    return { ...scan, shard, files: Object.fromEntries(own) };
  });

const OPERATIONS: Record<Operation["kind"], fc.Arbitrary<Operation>> = {
  append,
  "append-together": fc
    .tuple(
      fc.array(append, { minLength: 2, maxLength: 3 }),
      fc.shuffledSubarray(PATHS, { minLength: 3 }),
    )
    .map(([appends, own]) => ({
      kind: "append-together",
      appends: appends.map((each, i) => ({ ...each, paths: [own[i]!] })),
    })),
  repair: fc.record({ kind: kind("repair"), part: fc.nat(5) }),
  rebuild: scanOf("rebuild"),
  update,
  reconcile: scanOf("reconcile"),
  "set-pattern": fc.record({
    kind: kind("set-pattern"),
    pattern: fc.constantFrom("", ...PATTERN_NAMES.map((name) => `{${name}}`)),
  }),
  "set-layout": fc.record({
    kind: kind("set-layout"),
    description: fc.constantFrom("", "old", "new"),
  }),
  "set-zone": fc.record({ kind: kind("set-zone"), zone: fc.constantFrom("", "UTC", "Asia/Tokyo") }),
  "add-to-set": fc.record({
    kind: kind("add-to-set"),
    name: fc.constantFrom(...FIRST_SETS),
    paths,
  }),
  correct: fc.record({
    kind: kind("correct"),
    paths: fc.subarray(PATHS, { minLength: 2 }),
    ifUnmoved: fc.boolean(),
    shift: fc.constantFrom(1, 10, 100, 0),
  }),
  revert: fc.record({ kind: kind("revert"), id: fc.constantFrom(1, 1, 2, 3) }),
  upgrade: fc.record({ kind: kind("upgrade") }),
  remake: fc.record({ kind: kind("remake"), format, longer: fc.constantFrom(0, 0, 0, 1, -1) }),
  remove: fc.record({ kind: kind("remove"), paths }),
  compact: fc.record({ kind: kind("compact") }),
  vacuum: fc.record({ kind: kind("vacuum"), keepHours: fc.constantFrom(0, 0, 1, 24) }),
  "create-set": fc.record({
    kind: kind("create-set"),
    name: fc.constantFrom("picks", "map"),
    inputs: fc.subarray([...FIRST_SETS, "picks"], { maxLength: 2 }),
  }),
  "create-matching-set": fc.record({
    kind: kind("create-matching-set"),
    name: fc.constantFrom("picks", "map"),
    paths: fc.subarray(PATHS, { minLength: 2 }),
  }),
  "invalidate-set": fc.record({ kind: kind("invalidate-set"), name: anySet }),
  "create-tag": fc.record({ kind: kind("create-tag"), name: tag, back }),
  "delete-tag": fc.record({ kind: kind("delete-tag"), name: tag }),
  read: fc.record({ kind: kind("read"), back, byTime: fc.boolean() }),
  reopen: fc.record({ kind: kind("reopen") }),
};

type Mix = Partial<Record<Operation["kind"], number>>;

const EVERYTHING: Mix = {
  append: 12,
  remove: 2,
  update: 2,
  reconcile: 2,
  rebuild: 1,
  "set-pattern": 1,
  "set-zone": 1,
  "set-layout": 1,
  "add-to-set": 1,
  correct: 2,
  revert: 1,
  upgrade: 1,
  compact: 5,
  vacuum: 5,
  "create-set": 2,
  "invalidate-set": 2,
  "create-tag": 2,
  "delete-tag": 1,
  read: 2,
  reopen: 1,
};

/** Among everything, two rare operations seldom meet. These mixes make them race. */
const SETS: Mix = { append: 3, "create-set": 3, "invalidate-set": 2 };
const TAGS: Mix = { append: 4, compact: 2, vacuum: 3, "create-tag": 3, "delete-tag": 1 };
const SCANS: Mix = {
  append: 3,
  update: 4,
  reconcile: 3,
  rebuild: 3,
  "invalidate-set": 1,
  compact: 1,
};
const PATTERNS: Mix = {
  update: 4,
  "set-pattern": 3,
  "set-zone": 1,
  "set-layout": 1,
  upgrade: 1,
  compact: 1,
};
const JOINS: Mix = {
  "add-to-set": 5,
  update: 4,
  reconcile: 2,
  append: 2,
  correct: 1,
  "invalidate-set": 1,
  compact: 1,
};
const MATCHES: Mix = {
  "create-matching-set": 3,
  append: 4,
  update: 3,
  reconcile: 2,
  remove: 1,
  "invalidate-set": 1,
  compact: 1,
};
const TRIMS: Mix = {
  append: 5,
  "create-set": 1,
  vacuum: 5,
  "create-tag": 2,
  "delete-tag": 1,
  read: 3,
  reopen: 2,
  upgrade: 2,
};
const CORRECTIONS: Mix = {
  correct: 4,
  revert: 2,
  append: 3,
  update: 2,
  reconcile: 2,
  "set-pattern": 1,
  upgrade: 1,
  compact: 1,
  vacuum: 1,
};
const REMAKES: Mix = { append: 6, remake: 2, compact: 2, vacuum: 4, update: 1, read: 1 };
const SHARES: Mix = {
  "append-together": 6,
  append: 2,
  remove: 1,
  "invalidate-set": 1,
  compact: 1,
  vacuum: 1,
};
const REPAIRS: Mix = {
  repair: 4,
  append: 4,
  update: 3,
  rebuild: 1,
  remove: 1,
  compact: 2,
  vacuum: 1,
  read: 1,
};

/** The model does not follow what a repair remembers of sets and keys. */
const withNoSetOrKey = (operation: Operation) =>
  ({ ...operation, set: undefined, key: undefined }) as Operation;

function schedulesOf(mix: Mix): fc.Arbitrary<Schedule> {
  const operation = fc.oneof(
    ...Object.entries(mix).map(([name, weight]) => ({
      weight,
      arbitrary: OPERATIONS[name as Operation["kind"]].map((each) =>
        mix.repair ? withNoSetOrKey(each) : each,
      ),
    })),
  );
  return fc.record({
    seed: fc.noShrink(fc.noBias(fc.nat())),
    format,
    intervals: fc
      .record({
        segment: fc.constantFrom(2, 3, 1000),
        ledger: fc.constantFrom(1, 10),
        keyTable: fc.constant(1),
      })
      .map((intervals) => ({ ...intervals, manifest: intervals.segment - 1 })),
    faultPercent: fc.constantFrom(0, 10, 30),
    processes: fc.array(
      fc.record({
        skewHours: fc.constantFrom(0, 0, -48, 48),
        operations: fc.noBias(fc.array(operation, { maxLength: 9, size: "max" })),
      }),
      { minLength: 2, maxLength: 4 },
    ),
  });
}

const MIXES = {
  EVERYTHING,
  SETS,
  TAGS,
  SCANS,
  PATTERNS,
  JOINS,
  MATCHES,
  CORRECTIONS,
  TRIMS,
  REMAKES,
  SHARES,
  REPAIRS,
};

export type MixName = keyof typeof MIXES;

/** Of one mix, or else of all. */
export const schedulesIn = (name?: MixName) =>
  name
    ? schedulesOf(MIXES[name])
    : fc.oneof(...[EVERYTHING, ...Object.values(MIXES)].map(schedulesOf));
