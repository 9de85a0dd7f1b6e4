import { describe, expect, test } from "vitest";
import { type SegyTrace, segyFile } from "../../fixtures/binary/segy.js";
import { at, patchesOf, patchOf, scan } from "./scan.js";

const start = at("2024-02-01T03:04:05");

test.each([{}, { littleEndian: true }, { blankText: true }, { extendedTextHeaders: 2 }])(
  "reads a gather written with %o",
  (options) => {
    const time = { min: start, max: start + 18_000_000n, step: 2_000_000n };
    const channel = { min: 0, max: 2, step: 1, dtype: "int64" };
    expect(scan(segyFile([{}, {}, {}], options))).toMatchObject({
      format: "segy",
      version: "1.0",
      patches: [{ dims: ["time", "channel"], shape: [10, 3], coords: { time, channel } }],
    });
  },
);

test.each([
  [{ delayMs: -250 }, { kind: "time", min: start - 250_000_000n }],
  [{ nanoseconds: 123 }, { kind: "time", min: start + 123n }],
  [{ year: 24 }, { kind: "time", min: start }],
  [
    { year: 0, delayMs: 4 },
    { kind: "duration", min: 4_000_000n },
  ],
  [{ samples: 60_000 }, { count: 60_000 }],
  [{ samples: 70_000, nanoseconds: 0 }, { count: 70_000 }],
  [{ samples: 65_536, nanoseconds: 0 }, { count: 65_536 }],
  [{ microseconds: 62, preciseMicroseconds: 62.5 }, { step: 62_500n }],
])("times the traces of case %#", (trace, time) => {
  expect(patchOf(segyFile([trace, trace])).coords).toMatchObject({ time, channel: { count: 2 } });
});

test("each run of traces with the same times is a patch", () => {
  const patches = patchesOf(segyFile([{}, {}, { second: 9 }, { second: 9, samples: 30 }]));
  expect(
    patches.map(({ shape, coords }) => [shape, coords.channel!.min, coords.time!.min]),
  ).toEqual([
    [[10, 2], 0, start],
    [[10, 1], 2, start + 4_000_000_000n],
    [[30, 1], 3, start + 4_000_000_000n],
  ]);
});

test("stale counts in the traces lose to a file header that fits the size", () => {
  const file = segyFile([{}, {}, {}]);
  for (const trace of [0, 1, 2]) file.writeUInt16BE(462, 3600 + 280 * trace + 114);
  expect(patchOf(file)).toMatchObject({
    shape: [10, 3],
    attrs: { header_conflicts: "trace_samples" },
  });
});

test("junk where later revisions put their number means revision 0", () => {
  const source = scan(segyFile([{}]).fill(0x40, 3260, 3600));
  expect(source).toMatchObject({ version: "0.0", patches: [{ shape: [10, 1] }] });
});

test("a cut file gives its whole traces, or fails if it has none", () => {
  expect(patchOf(segyFile([{}, {}, {}]).subarray(0, -1)).shape).toEqual([10, 2]);
  expect(() => scan(segyFile([{}]).subarray(0, -1))).toThrow("no whole trace");
});

test("small integers do not pass for SEG-Y", () => {
  expect(scan(Buffer.alloc(20_000, Buffer.from([0, 1])))).toBeUndefined();
});

describe("headers that contradict the data", () => {
  const gather = (trace: SegyTrace = {}) => segyFile([trace, trace, trace]);
  const withField = (file: Buffer, offset: number, value: number) => {
    file.writeUInt16BE(value, offset);
    return file;
  };

  test.each([0, 1])("a stale count in the binary header loses (fixed length: %d)", (flag) => {
    const file = withField(withField(gather(), 3220, 7), 3502, flag);
    expect(patchOf(file)).toMatchObject({
      shape: [10, 3],
      attrs: { header_conflicts: "binary_samples" },
    });
  });

  test("a binary header without a count leaves it to the traces", () => {
    expect(patchOf(withField(gather(), 3220, 0))).toMatchObject({ shape: [10, 3], attrs: {} });
  });

  test("a cut file takes the count that leads to the next header", () => {
    expect(patchOf(withField(gather(), 3220, 7).subarray(0, -9)).shape).toEqual([10, 2]);
  });

  test("fails if nothing settles the count", () => {
    const file = withField(withField(segyFile([{}]), 3220, 7), 3600 + 114, 8);
    expect(() => scan(file)).toThrow("does not show which is right");
  });

  test.each([
    [
      "a negative interval in the traces",
      gather({ microseconds: 40_536 }),
      2000n,
      "trace_interval",
    ],
    [
      "a negative one in the binary header",
      withField(gather(), 3216, 65_534),
      2000n,
      "binary_interval",
    ],
    ["an interval of the traces' own", gather({ microseconds: 500 }), 500n, "binary_interval"],
    [
      "the same in a fixed file",
      withField(gather({ microseconds: 500 }), 3502, 1),
      2000n,
      "trace_interval",
    ],
    [
      "a long interval in both",
      withField(gather({ microseconds: 40_000 }), 3216, 40_000),
      40_000n,
      undefined,
    ],
  ])("%s", (_, file, microseconds, conflicts) => {
    const { coords, attrs } = patchOf(file);
    expect([coords.time!.step, attrs.header_conflicts]).toEqual([microseconds * 1000n, conflicts]);
  });

  test("fails if both intervals are junk", () => {
    const file = withField(gather({ microseconds: 40_536 }), 3216, 63_536);
    expect(() => scan(file)).toThrow("different, negative sample intervals");
  });

  test.each([0, 2])("junk in the header of trace %d takes its neighbours' times", (trace) => {
    const offset = 3600 + 280 * trace;
    expect(patchOf(gather().fill(0x11, offset, offset + 240))).toMatchObject({
      shape: [10, 3],
      coords: { time: { min: start, step: 2_000_000n } },
      attrs: { header_conflicts: "trace_header" },
    });
  });

  test("the traces in the file beat the number that it states", () => {
    expect(patchOf(withField(gather({ nanoseconds: 0 }), 3518, 9))).toMatchObject({
      shape: [10, 3],
      attrs: { header_conflicts: "binary_traces" },
    });
  });
});

describe("extended text headers", () => {
  const END = "((  seg: endTEXt  ))";
  const END_IN_EBCDIC = Buffer.from("4d4de2c5c77a40c59584e385a7a35d5d", "hex");
  const layout = (entries: string) => [
    `((SEG:Layout:text/xml))<segy-layout>${entries}</segy-layout>`,
    END,
  ];
  const read = (stanzas: (string | Buffer)[]) => patchOf(segyFile([{}, {}], { stanzas })).shape;

  test.each([END, END_IN_EBCDIC])("of any number end with EndText (%#)", (end) => {
    expect(read(["((Acme: notes))", "more notes", end])).toEqual([10, 2]);
  });

  test("fail if they never end", () => {
    expect(() => read(["((Acme: notes))"])).toThrow("should have an EndText stanza");
  });

  test("may lay out fields that we do not read, or the standard's own", () => {
    const entries =
      '<entry name="iline" byte="5" type="int4"/><entry name="dt" byte="117" type="uint2"/>';
    expect(read(layout(entries))).toEqual([10, 2]);
  });

  test.each([
    ['<entry name="dt" byte="13" type="int2"/>', "dt"],
    ['<entry name="depth" byte="155" type="ieee32"/>', "year"],
    ['<extension name="SEG00001"><entry name="dt" byte="1" type="ieee64"/></extension>', "dt"],
  ])("refuse a layout with %s", (entries, field) => {
    expect(() => read(layout(entries))).toThrow(`moves or replaces "${field}"`);
  });
});

test("says when its times are local", () => {
  expect(patchOf(segyFile([{ timeBasis: 1 }])).attrs).toEqual({ local_time_zone: "unknown" });
  expect(patchOf(segyFile([{ timeBasis: 4 }])).attrs).toEqual({});
});

test("an address steps over each trace's header and its extension", () => {
  const traces = [{ nanoseconds: 1 }, { nanoseconds: 1 }, { nanoseconds: 2 }];
  const strides = [4, 480 + 40];
  expect(patchesOf(segyFile(traces)).map((patch) => patch.array_address)).toEqual([
    { dtype: ">f4", offset: 3600 + 480, strides },
    { dtype: ">f4", offset: 3600 + 2 * 520 + 480, strides },
  ]);
});
