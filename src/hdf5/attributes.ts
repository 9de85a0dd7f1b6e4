import { treeRecords } from "./b-trees.js";
import { type Cursor, paddedTo8 } from "./cursor.js";
import { type Datatype, parseDatatype, parseShape } from "./datatype.js";
import type { Hdf5File } from "./file.js";
import { fractalHeap } from "./heaps.js";
import {
  MESSAGE,
  type ObjectHeader,
  sharedMessage,
  sharedTableUnsupported,
} from "./object-header.js";

export interface Attribute {
  type: Datatype;
  shape: number[];
  data: Cursor;
}

/** Only the names are parsed until an attribute is asked for. */
export function attributesIn(header: ObjectHeader): Map<string, () => Attribute> {
  const attributes = new Map<string, () => Attribute>();
  for (const message of header.all(MESSAGE.attribute).concat(denseMessages(header))) {
    addAttribute(attributes, header.file, message);
  }
  return attributes;
}

function denseMessages(header: ObjectHeader): Cursor[] {
  const info = header.first(MESSAGE.attributeInfo)?.skip(1);
  const heapAddress = info?.skip(info.uint(1) & 1 ? 2 : 0).optionalAddress();
  if (!info || heapAddress === undefined) return [];
  const heap = fractalHeap(header.file, heapAddress);
  return treeRecords(header.file, info.address()).map((record) => {
    const id = record.part(8);
    if (record.uint(1) & 0x02) throw sharedTableUnsupported();
    return heap(id);
  });
}

function addAttribute(
  attributes: Map<string, () => Attribute>,
  file: Hdf5File,
  message: Cursor,
): void {
  const version = message.uint(1);
  const sharing = message.uint(1);
  const size = () => (version === 1 ? paddedTo8(message.uint(2)) : message.uint(2));
  const nameBytes = size();
  const typeBytes = size();
  const shapeBytes = size();
  const name = message.skip(version >= 3 ? 1 : 0).text(nameBytes);
  function parse(): Attribute {
    const data = message.copy();
    const part = (length: number, flag: number, type: number) =>
      version > 1 && sharing & flag
        ? sharedMessage(file, data.part(length), type)
        : data.part(length);
    const type = parseDatatype(part(typeBytes, 1, MESSAGE.datatype));
    return { type, shape: parseShape(part(shapeBytes, 2, MESSAGE.dataspace)), data };
  }
  attributes.set(name, parse);
}
