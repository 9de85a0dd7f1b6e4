import { type Cursor, corrupt, widthFor } from "./cursor.js";
import type { Hdf5File } from "./file.js";

/** A signature, a version, a type and a checksum. */
const NODE_OVERHEAD = 10;
const MAX_DEPTH = 16;

export interface TreeEntry {
  key: Cursor;
  address: number;
}

/** The leaves of a version 1 tree, through the entries that `choose` keeps at each level. */
export function oldTreeLeaves(
  file: Hdf5File,
  address: number,
  keyBytes: number,
  choose = (entries: TreeEntry[]) => entries,
  above = MAX_DEPTH,
): TreeEntry[] {
  const head = file.read(address, 8, "TREE").skip(1);
  const [level, count] = [head.uint(1), head.uint(2)];
  if (level >= above) throw corrupt("a tree contains a loop");
  const width = file.widths.address;
  const node = file.read(address + 8 + 2 * width, count * (keyBytes + width));
  const all: TreeEntry[] = [];
  while (all.length < count) all.push({ key: node.part(keyBytes), address: node.address() });
  const entries = choose(all);
  file.spend(entries.length * 256);
  if (level === 0) return entries;
  return entries.flatMap((entry) => oldTreeLeaves(file, entry.address, keyBytes, choose, level));
}

/** The records of a version 2 tree, in no order. */
export function treeRecords(file: Hdf5File, address: number): Cursor[] {
  const { widths } = file;
  const head = file.checked(address, 18 + widths.address + widths.length, "BTHD").skip(2);
  const [nodeBytes, recordBytes, depth] = [head.uint(4), head.uint(2), head.uint(2)];
  if (depth > MAX_DEPTH || recordBytes === 0) throw corrupt("a tree is not valid");

  // A child's pointer includes counts of its records, whose widths depend on the child's capacity.
  let most = Math.floor((nodeBytes - NODE_OVERHEAD) / recordBytes);
  const countWidth = widthFor(most);
  const pointerBytes = [0];
  for (let level = 1; level <= depth; level++) {
    const pointer = widths.address + countWidth + (level > 1 ? widthFor(most) : 0);
    const records = Math.floor((nodeBytes - NODE_OVERHEAD - pointer) / (recordBytes + pointer));
    most = (records + 1) * most + records;
    pointerBytes.push(pointer);
  }

  function recordsUnder(address: number, count: number, level: number): Cursor[] {
    const length = 6 + count * recordBytes + (count + 1) * pointerBytes[level]!;
    const node = file.checked(address, length, level === 0 ? "BTLF" : "BTIN").skip(2);
    file.spend(count * 256);
    const records = Array.from({ length: count }, () => node.part(recordBytes));
    if (level === 0) return records;
    const children = Array.from({ length: count + 1 }, () => node.part(pointerBytes[level]!));
    return records.concat(
      children.flatMap((child) => recordsUnder(child.address(), child.uint(countWidth), level - 1)),
    );
  }
  const root = head.skip(2).optionalAddress();
  return root === undefined ? [] : recordsUnder(root, head.uint(2), depth);
}
