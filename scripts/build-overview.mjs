// Assembles the overview's inner loop, and copies the font of its pictures. src/overview/moments.ts calls the loop.
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import loadWabt from "wabt";

/** For each stored type: its bytes, the vector that it is summed in, and how its lanes become that vector. */
const TYPES = {
  int16: {
    bytes: 2,
    shape: "f32x4",
    widen: (lanes) => `(f32x4.convert_i32x4_s (i32x4.extend_low_i16x8_s ${lanes}))`,
  },
  int32: { bytes: 4, shape: "f64x2", widen: (lanes) => `(f64x2.convert_low_i32x4_s ${lanes})` },
  float32: { bytes: 4, shape: "f32x4", widen: (lanes) => lanes },
  float64: { bytes: 8, shape: "f64x2", widen: (lanes) => lanes },
};

/** What is kept of each channel, in this order. Sums are of differences from the pivot, which is the first sample. */
const STATE = ["pivot", "sum", "squares", "least", "most", "count"];

/** So many rows are taken together, so that they stay in the processor's nearest cache. */
const TILE_ROWS = 32;

const get = (name) => `(local.get $${name})`;
const set = (name, value) => `(local.set $${name} ${value})`;
const int = (value) => `(i32.const ${value})`;
const advance = (name, by) => set(name, `(i32.add ${get(name)} ${by})`);
const whileBelow = (label, name, limit, body) => `(block $${label}_done (loop $${label}
  (br_if $${label}_done (i32.ge_s ${get(name)} ${limit})) ${body.join("\n")} (br $${label})))`;

const rewind = `${set("row", int(0))} ${set("at", get("first"))}`;
const declare = (kind, type, names) => names.map((name) => `(${kind} $${name} ${type})`).join(" ");

/** A function that runs `body` for each tile and each group of so many channels, with the group's state at hand. */
function overTiles(name, lanes, state, scratch, body) {
  const eachGroup = whileBelow("channels", "channel", get("channels"), [
    ...state.map((name, at) => set(name, `(v128.load offset=${16 * at} ${get("kept")})`)),
    ...body,
    ...state.map((name, at) => `(v128.store offset=${16 * at} ${get("kept")} ${get(name)})`),
    advance("kept", int(16 * state.length)),
    advance("first", `(i32.mul ${get("channelBytes")} ${int(lanes)})`),
    advance("channel", int(lanes)),
  ]);
  const eachTile = whileBelow("tiles", "done", get("rows"), [
    set("tileRows", `(i32.sub ${get("rows")} ${get("done")})`),
    `(if (i32.gt_s ${get("tileRows")} ${int(TILE_ROWS)}) (then ${set("tileRows", int(TILE_ROWS))}))`,
    set("first", `(i32.add ${get("samples")} (i32.mul ${get("done")} ${get("rowBytes")}))`),
    set("kept", int(0)),
    set("channel", int(0)),
    eachGroup,
    advance("done", get("tileRows")),
  ]);
  return `(func (export "${name}")
    ${declare("param", "i32", ["samples", "rows", "rowBytes", "channels", "channelBytes"])}
    ${declare("local", "i32", ["done", "tileRows", "row", "channel", "first", "at", "kept"])}
    ${declare("local", "v128", [...state, ...scratch, "a", "b", "c", "d"])}
    ${eachTile})`;
}

/** Adds some rows of samples to the state of their channels. Packed channels lie next to one another. */
function kernel(type, isPacked) {
  const { bytes, shape, widen } = TYPES[type];
  const lanes = Number(shape.at(-1));
  const hasLimits = type.startsWith("int");
  const op =
    (name) =>
    (...values) =>
      `(${shape}.${name} ${values.join(" ")})`;
  const [add, sub, mul, equal, min, max] = ["add", "sub", "mul", "eq", "pmin", "pmax"].map(op);
  const all = (value) => `(v128.const ${shape} ${`${value} `.repeat(lanes)})`;
  const areFinite = (value) => equal(sub(value, value), all(0));

  function load() {
    if (isPacked) return widen(`(v128.load${bytes * lanes === 8 ? "64_zero" : ""} ${get("at")})`);
    let vector = all(0);
    for (let lane = 0; lane < lanes; lane++) {
      const address = `(i32.add ${get("at")} (i32.mul ${get("channelBytes")} ${int(lane)}))`;
      vector = `(v128.load${bytes * 8}_lane ${lane} ${address} ${vector})`;
    }
    return widen(vector);
  }
  const take = (name) => `${set(name, load())} ${advance("at", get("rowBytes"))}`;
  const choosePivot = set(
    "pivot",
    `(v128.bitselect ${get("a")} ${get("pivot")} ${equal(get("count"), all(0))})`,
  );
  const four = ["a", "b", "c", "d"];
  const pairwise = (join, [a, b, c, d]) => join(join(a, b), join(c, d));
  const limits = (valueBy) =>
    hasLimits
      ? [set("least", min(get("least"), valueBy(min))), set("most", max(get("most"), valueBy(max)))]
      : [];
  const squared = (name) => mul(get(name), get(name));

  const fourRows = whileBelow("four", "row", `(i32.sub ${get("tileRows")} ${int(3)})`, [
    ...four.map(take),
    ...limits((join) => pairwise(join, four.map(get))),
    ...four.map((name) => set(name, sub(get(name), get("pivot")))),
    set("tileSum", add(get("tileSum"), pairwise(add, four.map(get)))),
    set("tileSquares", add(get("tileSquares"), pairwise(add, four.map(squared)))),
    advance("row", int(4)),
  ]);
  // It takes the last few rows, or the whole tile again if some sample in it is not a finite number.
  const oneRow = whileBelow("one", "row", get("tileRows"), [
    take("a"),
    choosePivot,
    ...limits(() => get("a")),
    set("b", areFinite(get("a"))),
    set("a", `(v128.and ${sub(get("a"), get("pivot"))} ${get("b")})`),
    set("sum", add(get("sum"), get("a"))),
    set("squares", add(get("squares"), squared("a"))),
    set("count", add(get("count"), `(v128.and ${all(1)} ${get("b")})`)),
    advance("row", int(1)),
  ]);
  const eachGroup = [
    rewind,
    set("a", load()),
    choosePivot,
    set("tileSum", all(0)),
    set("tileSquares", all(0)),
    fourRows,
    `(if (i32x4.all_true ${areFinite(get("tileSquares"))}) (then
      ${set("sum", add(get("sum"), get("tileSum")))}
      ${set("squares", add(get("squares"), get("tileSquares")))}
      ${set("count", add(get("count"), `(${shape}.splat (${shape.slice(0, 3)}.convert_i32_s ${get("row")}))`))})
      (else ${rewind}))`,
    oneRow,
  ];
  const name = `${type} ${isPacked ? "packed" : "spread"}`;
  return overTiles(name, lanes, STATE, ["tileSum", "tileSquares"], eachGroup);
}

/**
 * The usual case, packed int16, in exact integers and eight channels at a time. A sum of squares is kept
 * as its remainder by 2^32, and the sum of each addend's upper half. Those give the whole for 65,535 rows.
 */
function wholeKernel() {
  const halves = [0, 1];
  const state = ["sum", "squares", "upper"].flatMap((name) => halves.map((half) => name + half));
  const addTo = (name, value) => set(name, `(i32x4.add ${get(name)} ${value})`);
  const take = (name) => [
    set(name, `(v128.load ${get("at")})`),
    advance("at", get("rowBytes")),
    set("least", `(i16x8.min_s ${get("least")} ${get(name)})`),
    set("most", `(i16x8.max_s ${get("most")} ${get(name)})`),
  ];
  /** The bytes that put each of four channels' samples in one row beside that in another. */
  const paired = (half) =>
    [0, 2, 4, 6].flatMap((byte) => [0, 1, 16, 17].map((from) => 8 * half + byte + from)).join(" ");
  const addRows = halves.flatMap((half) => [
    set("c", `(i8x16.shuffle ${paired(half)} ${get("a")} ${get("b")})`),
    addTo(`sum${half}`, `(i32x4.dot_i16x8_s ${get("c")} ${get("ones")})`),
    set("d", `(i32x4.dot_i16x8_s ${get("c")} ${get("c")})`),
    addTo(`squares${half}`, get("d")),
    addTo(`upper${half}`, `(i32x4.shr_u ${get("d")} ${int(16)})`),
  ]);
  const twoRows = [...take("a"), ...take("b"), ...addRows];
  return overTiles(
    "int16 whole",
    8,
    [...state, "least", "most"],
    ["ones"],
    [
      set("ones", `(i16x8.splat ${int(1)})`),
      rewind,
      whileBelow("four", "row", `(i32.sub ${get("tileRows")} ${int(3)})`, [
        ...twoRows,
        ...twoRows,
        advance("row", int(4)),
      ]),
      whileBelow("one", "row", get("tileRows"), [
        ...take("a"),
        set("b", "(v128.const i64x2 0 0)"),
        ...addRows,
        advance("row", int(1)),
      ]),
    ],
  );
}

const kernels = [
  wholeKernel(),
  kernel("int16", false),
  ...["int32", "float32", "float64"].flatMap((type) => [kernel(type, true), kernel(type, false)]),
];
const text = `(module (memory (export "memory") 1 1024) ${kernels.join("\n")})`;
const module = (await loadWabt()).parseWat("moments.wat", text);
module.validate();

const built = new URL("../dist/overview/", import.meta.url);
await mkdir(built, { recursive: true });
await writeFile(new URL("moments.wasm", built), module.toBinary({}).buffer);

const { resolve } = createRequire(import.meta.url);
await copyFile(resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"), new URL("DejaVuSans.ttf", built));
await copyFile(resolve("dejavu-fonts-ttf/LICENSE"), new URL("DejaVuSans.LICENSE", built));
