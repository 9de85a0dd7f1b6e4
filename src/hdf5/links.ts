import { oldTreeLeaves, treeRecords } from "./b-trees.js";
import type { Cursor } from "./cursor.js";
import type { Hdf5File } from "./file.js";
import { fractalHeap, localHeap } from "./heaps.js";
import { MESSAGE, type ObjectHeader } from "./object-header.js";

/** An address, the path of a soft link, or nothing for a link to another file. */
export type Target = number | string | undefined;

const HARD = 0;
const SOFT = 1;
const SOFT_ENTRY = 2;

/** The members of a group, from its symbol table, its header or its fractal heap. */
export function linksOf(header: ObjectHeader): Map<string, Target> {
  const { file } = header;
  const table = header.first(MESSAGE.symbolTable);
  if (table) return symbolTableLinks(file, table);
  const info = header.own(MESSAGE.linkInfo).skip(1);
  const heapAddress = info.skip(info.uint(1) & 1 ? 8 : 0).optionalAddress();
  if (heapAddress === undefined) return new Map(header.all(MESSAGE.link).map(linkIn));
  const heap = fractalHeap(file, heapAddress);
  return new Map(treeRecords(file, info.address()).map((record) => linkIn(heap(record.skip(4)))));
}

function linkIn(message: Cursor): [string, Target] {
  const flags = message.skip(1).uint(1);
  const type = flags & 0x08 ? message.uint(1) : HARD;
  message.skip((flags & 0x04 ? 8 : 0) + (flags & 0x10 ? 1 : 0));
  const name = message.text(message.uint(1 << (flags & 3)));
  if (type === HARD) return [name, message.address()];
  return [name, type === SOFT ? message.text(message.uint(2)) : undefined];
}

function symbolTableLinks(file: Hdf5File, table: Cursor): Map<string, Target> {
  const leaves = oldTreeLeaves(file, table.address(), file.widths.length);
  const nameAt = localHeap(file, table.address());
  const entryBytes = file.widths.length + file.widths.address + 24;
  const links = new Map<string, Target>();
  for (const leaf of leaves) {
    const count = file.read(leaf.address, 8, "SNOD").skip(2).uint(2);
    const node = file.read(leaf.address + 8, count * entryBytes);
    while (node.remaining > 0) {
      const entry = node.part(entryBytes);
      const name = nameAt(entry.length());
      const address = entry.address();
      links.set(name, entry.uint(4) === SOFT_ENTRY ? nameAt(entry.skip(4).uint(4)) : address);
    }
  }
  return links;
}
