/** A virtual dataset holds no values, only a list of the blocks that other datasets give it. */
import type { IndexRange } from "../model/samples/samples.js";
import { type Cursor, corrupt } from "./cursor.js";
import { globalHeapObject } from "./heaps.js";
import { MESSAGE, type ObjectHeader } from "./object-header.js";

/** A block of a dataset. Undefined stands for all of it. */
type Selection = IndexRange[] | undefined;

export interface VirtualMapping {
  /** As it was written. "." is the virtual dataset's own file. */
  file: string;
  dataset: string;
  source: Selection;
  target: Selection;
}

const VIRTUAL = 3;
const SELECTION = { hyperslab: 2, all: 3 };
/** Since HDF5 2.0, a mapping may take its names from an earlier one. */
const NAMES = { sharedFile: 1, sharedDataset: 2, sameFile: 4 };

/** Undefined for a dataset that is not virtual. */
export function virtualMappings(header: ObjectHeader): VirtualMapping[] | undefined {
  const layout = header.own(MESSAGE.layout);
  if (layout.uint(1) < 4 || layout.uint(1) !== VIRTUAL) return undefined;
  const heap = layout.optionalAddress();
  if (heap === undefined) return [];
  const list = globalHeapObject(header.file, heap, layout.uint(4));
  const version = list.uint(1);
  const mappings: VirtualMapping[] = [];
  function name(which: "file" | "dataset", isShared: number): string {
    if (!isShared) return list.terminatedText().replaceAll("%%", "%");
    const earlier = mappings[list.length()];
    if (!earlier) throw corrupt("a virtual dataset's list of sources is not valid");
    return earlier[which];
  }
  for (let count = list.length(); count > 0; count--) {
    const flags = version > 0 ? list.uint(1) : 0;
    mappings.push({
      file: flags & NAMES.sameFile ? "." : name("file", flags & NAMES.sharedFile),
      dataset: name("dataset", flags & NAMES.sharedDataset),
      source: takeSelection(list),
      target: takeSelection(list),
    });
  }
  return mappings;
}

const notABlock = () =>
  new Error("a virtual dataset maps strided, scattered or unlimited blocks, which are not read");

function takeSelection(list: Cursor): Selection {
  const [type, version] = [list.uint(4), list.uint(4)];
  if (type === SELECTION.all) return void list.skip(8);
  if (type !== SELECTION.hyperslab) throw notABlock();
  const isRegular = version > 1 && (list.uint(1) & 1) !== 0;
  const width = version === 3 ? list.uint(1) : version === 2 ? 8 : 4;
  const rank = list.skip(version === 1 ? 8 : version === 2 ? 4 : 0).uint(4);
  const numbers = (count: number) => {
    const all = list.part(count * width);
    return Array.from({ length: count }, () => all.uint(width));
  };
  if (!isRegular) {
    if (list.uint(width) !== 1) throw notABlock();
    const [firsts, lasts] = [numbers(rank), numbers(rank)];
    return firsts.map((from, axis) => ({ from, to: lasts[axis]! + 1 }));
  }
  const fields = numbers(4 * rank);
  return Array.from({ length: rank }, (_, axis) => {
    const [from = 0, stride, count = 0, block = 0] = fields.slice(4 * axis);
    const isUnlimited = Math.max(count, block) >= 256 ** width - 1;
    if (isUnlimited || (count > 1 && stride !== block)) throw notABlock();
    return { from, to: from + count * block };
  });
}

/** The bytes that stand where nothing was written. Undefined if they are zeros. */
export function fillValue(header: ObjectHeader): Buffer | undefined {
  const message = header.first(MESSAGE.fillValue);
  if (!message) return undefined;
  const isDefined = message.uint(1) < 3 ? message.skip(2).uint(1) : message.uint(1) & 0x20;
  const size = isDefined && message.uint(4);
  return size ? message.take(size) : undefined;
}
