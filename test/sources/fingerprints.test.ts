import { readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { encodeRecords } from "../../src/encode/parts.js";
import {
  coverageOf,
  coverageOfReads,
  coveredFiles,
  fingerprintOf,
  isFingerprint,
} from "../../src/model/fingerprint.js";
import { checkSource } from "../../src/sources/check-source.js";
import { SourceReader } from "../../src/sources/source-reader.js";
import { archiveOf, writeFiles } from "../scan/archives.js";
import { webServer } from "../support/web-server.js";

const VECTORS: { size: number; marker_size?: number; fingerprint: string; spans: number[][] }[] =
  JSON.parse(
    readFileSync(new URL("../../spec/vectors/fingerprints.json", import.meta.url), "utf8"),
  );

const contentOf = (size: number) =>
  new Uint8Array(size).map((_, i) => 31 * i + Math.floor(i / 251));

const reader = new SourceReader();
afterAll(() => reader.close());

const changed = (message: RegExp) => ({
  code: "source-changed",
  message: expect.stringMatching(message),
});

it.for(VECTORS)(
  "$fingerprint fits its file, and no file that differs in a covered byte",
  async (vector) => {
    const { size, marker_size, fingerprint, spans } = vector;
    const [own] = coveredFiles(coverageOf(fingerprint), size);
    expect(own!.spans.map(({ offset, length }) => [offset, length])).toEqual(spans);
    const root = archiveOf({ "a b": contentOf(size), "metadata.xml": contentOf(marker_size ?? 0) });
    const stamp = { fingerprint, size_bytes: size + (marker_size ?? 0) };
    const check = (place: string, name: string) =>
      marker_size
        ? checkSource(reader, place, stamp, "a b")
        : checkSource(reader, `${place}/${name}`, stamp);
    const { url } = await webServer(root);
    const plain = await webServer(root, { ignoresRanges: true });
    const checks = [
      () => check(root, "a b"),
      () => check(url, "a%20b"),
      () => check(plain.url, "a%20b"),
    ];
    for (const each of checks) await each();
    for (const [offset, length] of spans) {
      const edited = contentOf(size);
      edited[offset! + length! - 1]! ^= 1;
      writeFiles(root, { "a b": edited });
      for (const each of checks) await expect(each()).rejects.toMatchObject(changed(/has changed/));
    }
    rmSync(join(root, "a b"));
    for (const each of checks) await expect(each()).rejects.toMatchObject(changed(/has gone/));
  },
);

it("asks a server for all the spans before it needs any answer", async () => {
  const { size, fingerprint, spans } = VECTORS[4]!;
  let release: () => void;
  const allAsked = new Promise<void>((resolve) => {
    release = resolve;
  });
  const server = await webServer(archiveOf({ a: contentOf(size) }), {
    before: () => (server.requests.length === spans.length ? release() : allAsked),
  });
  await checkSource(reader, `${server.url}/a`, { fingerprint, size_bytes: size });
  expect(server.requests).toHaveLength(spans.length);
});

it("judges a row with no fingerprint by size and mtime, and refuses one with less", async () => {
  const path = join(archiveOf({ a: "1234" }), "a");
  const stamp = { size_bytes: 4, mtime_ns: statSync(path, { bigint: true }).mtimeNs };
  await checkSource(reader, path, stamp);
  for (const less of [{}, { size_bytes: 4 }, { mtime_ns: stamp.mtime_ns }]) {
    await expect(checkSource(reader, path, less)).rejects.toMatchObject(changed(/Scan it/));
  }
  await expect(checkSource(reader, path, { ...stamp, size_bytes: 5 })).rejects.toMatchObject(
    changed(/changed/),
  );
  utimesSync(path, 5, 5);
  await expect(checkSource(reader, path, stamp)).rejects.toMatchObject(changed(/changed/));
});

it("covers all that a scanner read, or past the limits its first and last reads", () => {
  const reads = fc.array(
    fc.tuple(fc.double({ min: 0, max: 1, noNaN: true }), fc.integer({ min: 1, max: 60_000 })),
    { minLength: 1, maxLength: 80, size: "max" },
  );
  fc.assert(
    fc.property(
      fc.integer({ min: 60_000, max: 2 ** 31 - 1 }),
      reads,
      fc.nat(2),
      (size, given, patches) => {
        const spans = given.map(([place, length]) => ({
          offset: Math.floor(place * (size - length)),
          length,
        }));
        const { coverage } = coverageOfReads(spans, size, patches);
        expect(isFingerprint(`0123456789${coverage}`)).toBe(true);
        const covered = coveredFiles(coverage, size)[0]!.spans;
        const covers = (from: number, to: number) =>
          covered.some(({ offset, length }) => offset <= from && to <= offset + length);
        const first = Math.min(...spans.map(({ offset }) => offset));
        const end = Math.max(...spans.map(({ offset, length }) => offset + length));
        expect([covers(first, first + 1), covers(end - 1, end)]).toEqual([true, true]);
        if (spans.length > 4) return;
        for (const { offset, length } of spans) expect(covers(offset, offset + length)).toBe(true);
      },
    ),
  );
});

it.for(["", "+4.4-117.5"])(
  "takes at most 8 bytes a source in a part, with the spans %j",
  async (coverage) => {
    const SOURCES = 20_000;
    async function bytes(has: boolean) {
      const records = Array.from({ length: SOURCES }, (_, size) => ({
        source_path: `${size}.h5`,
        fingerprint: has ? fingerprintOf(coverage, [{ size, bytes: [] }]) : null,
      }));
      let total = 0;
      for await (const part of encodeRecords(records, { batch: 1n, indexedNs: 0n }))
        total += part.bytes.length;
      return total;
    }
    const each = ((await bytes(true)) - (await bytes(false))) / SOURCES;
    expect(each).toBeLessThanOrEqual(8);
  },
);
