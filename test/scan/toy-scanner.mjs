/** Scans files that hold "TOY" and some JSON, which may also tell it how to misbehave. */
import { appendFileSync } from "node:fs";

const patchOf = (attrs) => ({ dims: [], shape: [], attrs: { ...attrs }, coords: {} });

const FAULTS = {
  throw() {
    throw new Error("its header is nonsense");
  },
  hang() {
    for (;;);
  },
  exit: () => process.exit(3),
  exhaust() {
    for (const hoard = []; ; ) hoard.push(new Array(100_000).fill(0.5));
  },
  // It passes every check, and then kills the worker that tries to send it.
  unsendable: () => [patchOf({ a: new Proxy({ kind: "float", value: 1 }, {}) })],
  backwards: () => [{ ...patchOf(), coords: { x: { kind: "numeric", min: 2, max: 1 } } }],
  twins: () => [0, 1].map(() => ({ ...patchOf(), source_patch_id: "same" })),
};

export default function scanToy(file) {
  if (process.env.TOY_LOG) appendFileSync(process.env.TOY_LOG, `${file.name}\n`);
  if (file.size < 3 || Buffer.from(file.read(0, 3)).toString() !== "TOY") return undefined;
  const {
    patches = 1,
    attrs,
    time,
    address,
    fault,
  } = JSON.parse(Buffer.from(file.read(3, file.size - 3)));
  const [min, max, step] = (time ?? []).map(BigInt);
  const coords = time ? { time: { kind: "time", min, max, step } } : {};
  const found = fault
    ? FAULTS[fault]()
    : Array.from({ length: patches }, () => ({
        ...patchOf(attrs),
        coords,
        array_address: address,
      }));
  return { format: "Toy", version: "1", patches: found };
}
