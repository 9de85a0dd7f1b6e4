import { deepStrictEqual, strictEqual } from "node:assert";
import { createWriteStream, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { recordToJson } from "spoolhouse";
import { packed } from "../../dist/model/codecs/packed.js";
import type { Suite } from "../bench.js";
import { checkedQuery, cli, medians, withIndex } from "../measure.js";
import { patches, questions, startOf } from "../workload.js";

function* jsonLines(total: number): Iterable<string> {
  for (let from = 0; from < total; from += 1000) {
    yield `${Array.from(patches(from + 1000, from), recordToJson).join("\n")}\n`;
  }
}

export const writing: Suite = async function* (bench) {
  const { total } = bench;
  const { location, ms } = await bench.index();
  const baseline = await bench.unreleased("append");
  yield {
    name: "Append through the library",
    value: ms,
    unit: "ms",
    baseline,
    target: { faster: 12 },
  };

  const file = bench.newPlace();
  await pipeline(jsonLines(total), createWriteStream(file));
  let written = "";
  const { append } = await medians(3, {
    append() {
      written = bench.newPlace();
      return cli(["append", written, file]);
    },
  });
  strictEqual(Number(await cli(["select", written, "--count"])), total);
  await checkedQuery(written, questions(total).rare);
  rmSync(file);
  yield {
    name: "Append JSON Lines, whole process",
    value: append,
    unit: "ms",
    baseline,
    target: { faster: 10 },
  };

  const value = (await withIndex(location, (index) => index.info())).bytes / total;
  yield { name: "Size of a patch", value, unit: "bytes", target: { atMost: 20 } };
  yield { name: "The same", value, unit: "bytes", baseline: await bench.unreleased("bytes") };

  const times = BigInt64Array.from({ length: 1_000_000 }, (_, shot) => startOf(shot));
  const bytes = packed.encode(times);
  deepStrictEqual(packed.decode(bytes), times);
  const { swap, pack, unpack } = await medians(101, {
    swap: () => Buffer.from(new Uint8Array(times.buffer)).swap64(),
    pack: () => packed.encode(times),
    unpack: () => packed.decode(bytes),
  });
  const against = {
    unit: "ms",
    baseline: { name: "copy and swap64", value: swap },
    target: { atMost: 2 },
  } as const;
  yield { name: "Pack a million times", value: pack, ...against };
  yield { name: "Unpack them", value: unpack, ...against };
};
