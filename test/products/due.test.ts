import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Index } from "../../src/api/index.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { systemRuntime } from "../../src/catalog/runtime.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import {
  deriveToy,
  expectedProduct,
  labelOf,
  productOf,
  rawFile,
  SECOND,
  START,
} from "./toy-product.js";

/** By default station A has the seconds 0 to 20 and 28 to 41, which reach into five windows. */
async function observatory(slots = [0, 1, 2, 4, 5], runtime = systemRuntime) {
  const catalog = await Catalog.open(`${scratchFolder()}/.spoolhouse`, { create: true, runtime });
  const index = new Index(catalog);
  await index.append(slots.map((slot) => rawFile("A", slot)));
  return { catalog, index };
}

async function statuses(index: Index, name = "toy", asOf?: string) {
  const windows = await index.products(name, { asOf });
  return windows
    .map(({ station, start, status }) => `${labelOf(station, start)} ${status}`)
    .join(", ");
}

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );

const statusOfSet = async (index: Index, name: string) => (await index.describeSet(name)).status;

test("`maxSamples` takes the input in the place of a window that is outdated or missing", async () => {
  const { catalog, index } = await observatory([]);
  await index.createSet({ name: "raw" });
  const file = (slot: number, channel: string, content = 0) => ({
    ...rawFile("A", slot, content, channel),
    attrs: { station: "A", channel },
  });
  const both = (...slots: number[]) => slots.flatMap((slot) => [file(slot, "E"), file(slot, "Z")]);
  await index.append(both(0, 1, 2, 3), { set: "raw" });
  const derive = () => deriveToy(catalog, { selectors: ["set=raw"], every: "7s", pad: "0s" });
  const levelsOf = async (channel: string) => {
    const patches = await index.select("set=raw,toy").maxSamples(10).toArray();
    return patches.flatMap(({ set, attrs }) => (attrs.channel === channel ? set : [])).join(" ");
  };
  await derive();
  expect([await levelsOf("E"), await levelsOf("Z")]).toEqual(Array(2).fill("toy toy toy toy toy"));
  await index.append([file(1, "Z", 1), ...both(6)], { set: "raw" });
  expect(await levelsOf("E")).toBe("toy toy toy toy toy raw");
  expect(await levelsOf("Z")).toBe("toy raw raw raw toy toy raw");
  await derive();
  expect(await levelsOf("Z")).toBe("toy toy toy toy toy toy toy");
});

describe("what is due", () => {
  test("a late file outdates the windows that it touches, and those made from them", async () => {
    const { catalog, index } = await observatory();
    const stacking = { name: "stack", selectors: ["set=toy"], every: "20s", pad: "0s" };
    await deriveToy(catalog);
    await deriveToy(catalog, stacking);
    const { version } = await index.snapshot();
    expect(await deriveToy(catalog)).toMatchObject({ current: 5, called: [] });
    expect((await index.products())[0]!.out).toBe(".spoolhouse/products");
    expect((await index.snapshot()).version).toBe(version);
    await index.createTag("before");

    await index.append([rawFile("A", 3), rawFile("A", 9)]);
    expect(await statuses(index)).toBe(
      "A@0 current, A@10 outdated, A@20 outdated, A@30 current, A@40 current, A@60 missing",
    );
    expect(await statuses(index, "stack")).toBe("A@0 outdated, A@20 outdated, A@40 current");
    expect(await statuses(index, "stack", "before")).toBe(
      "A@0 current, A@20 current, A@40 current",
    );
    expect([await statusOfSet(index, "toy"), await statusOfSet(index, "stack")]).toEqual([
      "stale",
      "stale",
    ]);
    expect(await deriveToy(catalog, stacking)).toMatchObject({
      called: [],
      waiting: 2,
      current: 1,
    });
    const command = await spoolhouse(["products", index.location, "--format", "jsonl"]);
    expect(command.status).toBe(1);
    expect(jsonLines(command.stdout)[0]).toMatchObject({
      name: "toy",
      current: 3,
      outdated: 2,
      missing: 1,
    });

    const sourcesAt20 = async () => {
      const paths: string[] = [];
      for await (const { source_path } of index
        .select({ set: "toy", time: START + 20n * SECOND })
        .madeFrom())
        paths.push(source_path);
      return paths;
    };
    expect(await sourcesAt20()).toEqual(["raw/A/2.h5", "raw/A/4.h5"]);
    expect(await deriveToy(catalog, { dryRun: true })).toMatchObject({ made: 3, called: [] });
    expect((await deriveToy(catalog)).called).toEqual(["A@10", "A@20", "A@60"]);
    expect(await sourcesAt20()).toEqual(["raw/A/2.h5", "raw/A/3.h5", "raw/A/4.h5"]);
    expect((await deriveToy(catalog, stacking)).called).toEqual(["A@0", "A@20", "A@60"]);
    expect([await statusOfSet(index, "toy"), await statusOfSet(index, "stack")]).toEqual([
      "valid",
      "valid",
    ]);
    expect((await spoolhouse(["products", index.location, "stack"])).status).toBe(0);

    await index.select({ set: "toy", time: START }).remove();
    expect((await deriveToy(catalog)).called).toEqual(["A@0"]);
    expect((await index.invalidateSet("toy")).invalidated).toEqual(["toy", "stack"]);
    await expect(deriveToy(catalog)).rejects.toThrow(/"toy" has been invalid since/);
  });

  test("another recipe redoes every window under the same name, and edited code asks first", async () => {
    const { catalog, index } = await observatory([0, 1]);
    await deriveToy(catalog, { codeHash: "first" });
    await expect(deriveToy(catalog, { codeHash: "second" })).rejects.toThrow(/"redo".*"keep"/);
    expect((await deriveToy(catalog, { codeHash: "second", onCodeChange: "keep" })).made).toBe(0);
    expect((await deriveToy(catalog, { codeHash: "second", wait: "1h" })).made).toBe(0);
    for (const made of [2, 0]) {
      expect((await deriveToy(catalog, { codeHash: "third", onCodeChange: "redo" })).made).toBe(
        made,
      );
    }
    expect((await deriveToy(catalog, { version: "2", parameters: { a: 1, b: 2 } })).made).toBe(2);
    expect((await deriveToy(catalog, { version: "2", parameters: { b: 2, a: 1 } })).made).toBe(0);
    expect(await index.describeSet("toy")).toMatchObject({
      analyser_version: "2",
      parameters: { a: 1, b: 2 },
    });
    expect(await deriveToy(catalog, { every: "5s" })).toMatchObject({
      made: 3,
      removed: 2,
      current: 0,
    });
    expect(await productOf(catalog)).toEqual(await expectedProduct(catalog, { every: 5n }));
    await expect(deriveToy(catalog, { selectors: ["time=now-1d.."] })).rejects.toThrow(
      /relative to now/,
    );
    await expect(deriveToy(catalog, { name: "../toy" })).rejects.toThrow(
      /cannot be a product's name/,
    );
  });

  test("a window waits for its data, but only so long; one with too little is skipped", async () => {
    let nowNs = START + 15n * SECOND;
    const { catalog, index } = await observatory([0, 1], { ...systemRuntime, now: () => nowNs });
    const options = { minFraction: 0.5 };
    expect(await deriveToy(catalog, options)).toMatchObject({ called: ["A@0"], waiting: 1 });
    await index.append([rawFile("A", 2)]);
    expect(await statuses(index)).toBe("A@0 current, A@10 waiting, A@20 waiting");
    nowNs = START + 32n * SECOND;
    expect(await deriveToy(catalog, options)).toMatchObject({ called: ["A@10"], waiting: 1 });
    nowNs = START + 42n * SECOND;
    expect(await deriveToy(catalog, options)).toMatchObject({ called: [], waiting: 0, skipped: 1 });
    expect((await index.products("toy"))[2]!.reason).toBe(
      "No result: it has under 50% of its samples",
    );
  });

  test("a failed window stops no other, and is tried again only for a reason", async () => {
    const { catalog, index } = await observatory();
    const warnings: string[] = [];
    const onWindow = (label: string) =>
      /A@[03]/.test(label) && Promise.reject(new Error("singular matrix"));
    const report = await deriveToy(catalog, {
      onWindow,
      onWarning: (message) => warnings.push(message),
    });
    expect(report).toMatchObject({ made: 3, failed: 2 });
    expect(warnings).toEqual([
      expect.stringMatching(/^2 windows of "toy" failed.*singular matrix/),
    ]);
    expect((await index.products("toy"))[0]).toMatchObject({
      status: "failed",
      reason: "singular matrix",
    });
    expect(await deriveToy(catalog)).toMatchObject({ called: [], failed: 2, current: 3 });
    await index.append([rawFile("A", 0, 1)]);
    expect(await deriveToy(catalog)).toMatchObject({ called: ["A@0"], failed: 1 });
    expect(await deriveToy(catalog, { retry: true })).toMatchObject({
      called: ["A@30"],
      failed: 0,
    });
  });

  test("shards share the windows, and an input that changes meanwhile leaves its window outdated", async () => {
    const { catalog, index } = await observatory();
    const rewrite = (label: string) => label === "A@0" && index.append([rawFile("A", 0, 1)]);
    const shards = await Promise.all(
      [0, 1].map((at) => deriveToy(catalog, { shard: { index: at, count: 2 }, onWindow: rewrite })),
    );
    expect(shards.flatMap(({ called }) => called).sort()).toEqual([
      "A@0",
      "A@10",
      "A@20",
      "A@30",
      "A@40",
    ]);
    expect((await deriveToy(catalog)).called).toEqual(["A@0"]);
  });

  test("a slow job neither undoes a newer result, nor hides a window that has gone", async () => {
    const { catalog, index } = await observatory([0, 4]);
    async function overtake(label: string) {
      if (label !== "A@0") return;
      await index.append([rawFile("A", 0, 1)]);
      await index.select("source_path=raw/A/4.h5").remove();
      await deriveToy(catalog);
    }
    await deriveToy(catalog, { onWindow: overtake });
    expect(await statuses(index)).toBe("A@0 current, A@20 outdated, A@30 outdated");
    expect(await deriveToy(catalog)).toMatchObject({ called: [], removed: 2 });
    expect(await productOf(catalog)).toEqual(await expectedProduct(catalog));
  });

  test("lines that run side by side each keep their own windows", async () => {
    const { catalog, index } = await observatory([0, 1]);
    const twin = (slot: number) => ({
      ...rawFile("A", slot, 5, "twin"),
      attrs: { station: "A", instrument_id: "0" },
    });
    await deriveToy(catalog);
    await index.append([twin(0), twin(1)]);
    expect(await deriveToy(catalog)).toMatchObject({ made: 2, current: 2 });
    await index.select("source_path=raw/*").remove();
    expect(await deriveToy(catalog)).toMatchObject({ made: 0, removed: 2, current: 2 });
    expect(await productOf(catalog)).toEqual(await expectedProduct(catalog));
  });
});

describe("a product's rows and files", () => {
  test("change no answer that does not name them, even after a compaction or a correction", async () => {
    const { catalog, index } = await observatory();
    const answers = async () => {
      const { patches, sources } = await index.info();
      const columns = (await index.select().toArrow()).schema.names;
      const inSql = await index.sql(
        "SELECT (SELECT count(*) FROM patches), (SELECT count(*) FROM sources)",
      );
      return [
        patches,
        sources,
        columns,
        inSql,
        await index.fields(),
        await index.select().sessions(),
      ];
    };
    const before = await answers();
    await deriveToy(catalog, { out: scratchFolder() });
    await index.compact({ full: true });
    expect(await answers()).toEqual(before);
    expect(await index.select("set=toy").gaps()).toEqual([]);
    expect(await index.select("set=toy").coverage()).toMatchObject([{ fraction: 1 }]);
    expect(
      await index.sql("SELECT count(*) AS n, sum(files)::BIGINT AS files FROM product_windows"),
    ).toEqual([{ n: 5n, files: 5n }]);
    expect(
      await index.sql(
        "SELECT name, every_ns, (SELECT count(*) FROM product_patches) AS n FROM products",
      ),
    ).toEqual([{ name: "toy", every_ns: 10n * SECOND, n: 5n }]);
    expect(
      (await index.select("station=A").correct({ shift: { time: "100s" }, reason: "clock" }))
        .patches,
    ).toBe(5);
    await deriveToy(catalog);
    expect(await productOf(catalog)).toEqual(await expectedProduct(catalog));
  });

  test("never feed the product itself", async () => {
    const { catalog, index } = await observatory([0]);
    await index.createSet({ name: "raw" });
    await index.select("station=A").addToSet("raw");
    await deriveToy(catalog, { selectors: ["set=*"] });
    await deriveToy(catalog, { name: "stack", selectors: ["set=toy"] });
    expect((await deriveToy(catalog, { selectors: ["set=*"] })).called).toEqual([]);
    expect((await index.invalidateSet("raw")).invalidated).toEqual(["raw", "toy", "stack"]);
  });

  test("are vacuumed once no kept snapshot needs them, and by no copy of the index", async () => {
    const { catalog, index } = await observatory([0]);
    const out = scratchFolder();
    await deriveToy(catalog, { out });
    const [first] = filesUnder(out);
    const foreign = join(out, first!.replace(/-[\da-f]{8}/, "-00000000"));
    writeFileSync(foreign, "not ours");
    await index.createTag("paper");
    for (const content of [1, 2]) {
      await index.append([rawFile("A", 0, content)]);
      await deriveToy(catalog, { out });
    }
    const copy = `${scratchFolder()}/.spoolhouse`;
    cpSync(index.location, copy, { recursive: true });
    await new Index(await Catalog.open(copy)).vacuum({ keep: "0s" });
    await index.vacuum();
    await index.vacuum({ keep: "0s", dryRun: true });
    expect(filesUnder(out)).toHaveLength(4);

    await index.vacuum({ keep: "0s" });
    expect(filesUnder(out)).toHaveLength(3);
    expect(await productOf(catalog, "toy", "paper")).toHaveLength(1);
    await index.deleteTag("paper");
    await index.vacuum({ keep: "0s" });
    expect([filesUnder(out).length, existsSync(foreign)]).toEqual([2, true]);
    expect(await productOf(catalog)).toEqual(await expectedProduct(catalog));
  });
});
