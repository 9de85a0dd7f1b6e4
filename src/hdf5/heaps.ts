import { treeRecords } from "./b-trees.js";
import { type Cursor, corrupt, paddedTo8, widthFor } from "./cursor.js";
import { type Hdf5File, verify } from "./file.js";

/** The names in an old group, by their offsets. */
export function localHeap(file: Hdf5File, address: number): (offset: number) => string {
  const { widths } = file;
  const head = file.read(address, 8 + 2 * widths.length + widths.address, "HEAP").skip(4);
  const size = head.length();
  const names = file.read(head.skip(widths.length).address(), size);
  return (offset) => {
    const name = names.copy().skip(offset).terminatedText();
    file.spend(name.length);
    return name;
  };
}

/** The bytes of a value of variable length. */
export function globalHeapObject(file: Hdf5File, address: number, index: number): Cursor {
  let objects = file.globalHeaps.get(address);
  if (!objects) {
    objects = new Map();
    const headBytes = paddedTo8(8 + file.widths.length);
    const size = file.read(address, headBytes, "GCOL").skip(4).length();
    const heap = file.read(address, size).skip(headBytes);
    while (heap.remaining >= headBytes) {
      const head = heap.part(headBytes);
      const number = head.uint(2);
      if (number === 0) break;
      const length = head.skip(6).length();
      objects.set(number, heap.part(length));
      heap.skip(Math.min(paddedTo8(length) - length, heap.remaining));
    }
    file.globalHeaps.set(address, objects);
  }
  const object = objects.get(index);
  if (!object) throw corrupt(`the heap at address ${address} lacks a value`);
  return object.copy();
}

const HUGE = 1;
const TINY = 2;

/** Opens the heap of a node with many links or attributes. The result finds one by its id. */
export function fractalHeap(file: Hdf5File, address: number): (id: Cursor) => Cursor {
  const { widths } = file;
  const head = file.checked(address, 22 + 12 * widths.length + 3 * widths.address, "FRHP").skip(5);
  const checksummed = (head.uint(1) & 0x02) !== 0;
  const largestObject = head.uint(4);
  const hugeTree = head.skip(widths.length).address();
  const columns = head.skip(9 * widths.length + widths.address).uint(2);
  const [firstSize, largestBlock] = [head.length(), head.length()];
  const offsetWidth = Math.ceil(head.uint(2) / 8);
  const [root, rootRows] = [head.skip(2).address(), head.uint(2)];
  if (columns === 0 || firstSize === 0) throw corrupt("a heap is not valid");
  const lengthWidth = Math.min(Math.ceil(Math.log2(largestBlock) / 8), widthFor(largestObject));
  const prefixBytes = 5 + widths.address + offsetWidth;

  const blocks = new Map<number, Cursor>();
  function directBlock(address: number, size: number): Cursor {
    if (!blocks.has(address)) {
      const block = file.read(address, size, "FHDB");
      // Offsets in the heap count the signature too.
      block.at -= 4;
      if (checksummed) {
        const checksum = block.copy().skip(prefixBytes).uint(4);
        const bytes = Buffer.from(block.copy().take(size));
        verify(bytes.fill(0, prefixBytes, prefixBytes + 4), checksum, address);
      }
      blocks.set(address, block);
    }
    return blocks.get(address)!.copy();
  }

  /** In a table of blocks, the first two rows have the first size, and then each row doubles. */
  function seek(table: number, rows: number, offset: number): Cursor {
    const row = Math.floor(Math.log2(Math.max(1, (2 * offset) / (columns * firstSize))));
    const size = firstSize * 2 ** Math.max(0, row - 1);
    const index = row * columns + (Math.floor(offset / size) % columns);
    const entries = file.checked(table, prefixBytes + rows * columns * widths.address, "FHIB");
    const child = entries.skip(prefixBytes - 4 + index * widths.address).address();
    if (size <= largestBlock) return directBlock(child, size).skip(offset % size);
    const childRows = Math.log2(size / (columns * firstSize)) + 1;
    if (!(childRows < rows)) throw corrupt("a heap contains a loop");
    return seek(child, childRows, offset % size);
  }

  function hugeObject(id: Cursor): Cursor {
    if (id.remaining >= widths.address + widths.length) return file.read(id.address(), id.length());
    const key = id.uint(id.remaining);
    const record = treeRecords(file, hugeTree).find(
      (record) =>
        record
          .copy()
          .skip(widths.address + widths.length)
          .length() === key,
    );
    if (!record) throw corrupt(`the heap at address ${address} lacks a value`);
    return file.read(record.address(), record.length());
  }

  return (id) => {
    const tag = id.uint(1);
    if (tag >> 4 === TINY) return id.part((tag & 15) + 1);
    if (tag >> 4 === HUGE) return hugeObject(id);
    const offset = id.uint(offsetWidth);
    const start = rootRows
      ? seek(root, rootRows, offset)
      : directBlock(root, firstSize).skip(offset);
    return start.part(id.uint(lengthWidth));
  };
}
