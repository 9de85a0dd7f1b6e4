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
const TILE_ROWS = 16;

const get = (name) => `(local.get $${name})`;
const set = (name, value) => `(local.set $${name} ${value})`;
const int = (value) => `(i32.const ${value})`;
const advance = (name, by) => set(name, `(i32.add ${get(name)} ${by})`);
const whileBelow = (label, name, limit, body) => `(block $${label}_done (loop $${label}
  (br_if $${label}_done (i32.ge_s ${get(name)} ${limit})) ${body.join("\n")} (br $${label})))`;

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
  const rewind = `${set("row", int(0))} ${set("at", get("first"))}`;
  const eachChannel = whileBelow("channels", "channel", get("channels"), [
    ...STATE.map((name, at) => set(name, `(v128.load offset=${16 * at} ${get("kept")})`)),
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
    ...STATE.map((name, at) => `(v128.store offset=${16 * at} ${get("kept")} ${get(name)})`),
    advance("kept", int(16 * STATE.length)),
    advance("first", `(i32.mul ${get("channelBytes")} ${int(lanes)})`),
    advance("channel", int(lanes)),
  ]);
  const eachTile = whileBelow("tiles", "done", get("rows"), [
    set("tileRows", `(i32.sub ${get("rows")} ${get("done")})`),
    `(if (i32.gt_s ${get("tileRows")} ${int(TILE_ROWS)}) (then ${set("tileRows", int(TILE_ROWS))}))`,
    set("first", `(i32.add ${get("samples")} (i32.mul ${get("done")} ${get("rowBytes")}))`),
    set("kept", get("state")),
    set("channel", int(0)),
    eachChannel,
    advance("done", get("tileRows")),
  ]);

  const declare = (kind, valueType, names) =>
    names.map((name) => `(${kind} $${name} ${valueType})`).join(" ");
  return `(func (export "${type} ${isPacked ? "packed" : "spread"}")
    ${declare("param", "i32", ["state", "samples", "rows", "rowBytes", "channels", "channelBytes"])}
    ${declare("local", "i32", ["done", "tileRows", "row", "channel", "first", "at", "kept"])}
    ${declare("local", "v128", [...STATE, ...four, "tileSum", "tileSquares"])}
    ${eachTile})`;
}

const kernels = Object.keys(TYPES).flatMap((type) => [kernel(type, true), kernel(type, false)]);
const text = `(module (memory (export "memory") 1 1024) ${kernels.join("\n")})`;
const module = (await loadWabt()).parseWat("moments.wat", text);
module.validate();

const built = new URL("../dist/overview/", import.meta.url);
await mkdir(built, { recursive: true });
await writeFile(new URL("moments.wasm", built), module.toBinary({}).buffer);

const { resolve } = createRequire(import.meta.url);
await copyFile(resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"), new URL("DejaVuSans.ttf", built));
await copyFile(resolve("dejavu-fonts-ttf/LICENSE"), new URL("DejaVuSans.LICENSE", built));
