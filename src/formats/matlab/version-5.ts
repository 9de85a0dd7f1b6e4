/** MAT-files of version 5, which MATLAB's `-v6` and `-v7` and SciPy write. */
import { constants, inflateSync } from "node:zlib";
import { type ArrayAddress, dtypeCode, packedArray } from "../../model/array-address.js";
import { bytesAt, bytesUpTo, cursorOver } from "../../model/bytes.js";
import { readFlat } from "../../model/samples/address-reads.js";
import { type IndexRange, sizeOf } from "../../model/samples/samples.js";
import type { SourceFile } from "../../model/scanner.js";
import { counted, formatBytes, quoted } from "../../wording.js";
import { rowsOfText, type Variable, type Workspace } from "./variable.js";

const HEADER_BYTES = 128;
const TAG_BYTES = 8;
/** A variable's class, shape and name come first, and take less than this, even compressed. */
const OPENING_BYTES = 2048;
const MAX_VARIABLES = 10_000;
const MAX_VALUE_BYTES = 2 ** 27;

const TYPE = { matrix: 14, compressed: 15, utf8: 16 };
const CLASS = { cell: 1, char: 4, double: 6, single: 7, uint64: 15 };
const COMPLEX = 0x800;

/** By the type of an element: NumPy's letter, and the bytes of a value. 17 is UTF-16. */
const NUMBERS: Record<number, [string, number]> = {
  1: ["i", 1],
  2: ["u", 1],
  3: ["i", 2],
  4: ["u", 2],
  5: ["i", 4],
  6: ["u", 4],
  7: ["f", 4],
  9: ["f", 8],
  12: ["i", 8],
  13: ["u", 8],
  17: ["u", 2],
};

/** The file, or what one of its compressed elements holds. */
interface Stream {
  file: SourceFile;
  littleEndian: boolean;
}

interface Element {
  type: number;
  start: number;
  bytes: number;
  next: number;
}

interface Matrix {
  name: string;
  flags: number;
  /** In MATLAB's order. */
  shape: number[];
  /** Where its values, or its first cell, begin. */
  body: number;
  end: number;
}

export function readVersion5(file: SourceFile): Workspace | undefined {
  if (file.size < HEADER_BYTES) return undefined;
  const header = bytesAt(file, 0, HEADER_BYTES).toString("latin1");
  const mark = header.slice(124);
  if (!header.startsWith("MATLAB") || !["\0\x01IM", "\x01\0MI"].includes(mark)) return undefined;
  const stream = { file, littleEndian: mark.endsWith("IM") };
  const variables = new Map<string, Variable>();
  for (let offset = HEADER_BYTES, count = 0; offset < file.size; count++) {
    const element = elementAt(stream, offset);
    if (element.start + element.bytes > file.size) throw new Error("the MAT-file is cut short");
    if (count === MAX_VARIABLES) {
      throw new Error(`the MAT-file is over the limit of ${counted(MAX_VARIABLES, "variable")}`);
    }
    if (element.type === TYPE.compressed) variables.set(...compressedVariable(stream, element));
    else if (element.type === TYPE.matrix) variables.set(...plainVariable(stream, element));
    offset = element.next;
  }
  return { version: "5", variables };
}

function elementAt({ file, littleEndian }: Stream, offset: number): Element {
  const tag = cursorOver(bytesUpTo(file, offset, TAG_BYTES), "the MAT-file", littleEndian);
  const [first, second] = [tag.uint32(), tag.uint32()];
  // Up to four bytes of data may be packed into the tag itself.
  if (first > 0xffff) {
    return { type: first & 0xffff, start: offset + 4, bytes: first >>> 16, next: offset + 8 };
  }
  const start = offset + TAG_BYTES;
  const room = first === TYPE.compressed ? second : Math.ceil(second / 8) * 8;
  return { type: first, start, bytes: second, next: start + room };
}

function matrixIn(stream: Stream, { start, bytes }: Element): Matrix {
  const end = start + bytes;
  if (bytes === 0) return { name: "", flags: 0, shape: [], body: end, end };
  let body = start;
  const [flags, lengths, name] = [0, 1, 2].map(() => {
    const element = elementAt(stream, body);
    body = element.next;
    const content = bytesAt(stream.file, element.start, Math.min(element.bytes, OPENING_BYTES));
    return cursorOver(content, "the MAT-file", stream.littleEndian);
  });
  return {
    name: name!.text(name!.remaining),
    flags: flags!.uint32(),
    shape: Array.from({ length: lengths!.remaining >> 2 }, () => lengths!.uint32()),
    body,
    end,
  };
}

const classOf = ({ flags }: Matrix): number => flags & 0xff;

const holdsRealNumbers = (matrix: Matrix): boolean =>
  classOf(matrix) >= CLASS.double && classOf(matrix) <= CLASS.uint64 && !(matrix.flags & COMPLEX);

/** MATLAB stores floats that are all whole numbers as the narrowest integers that hold them. */
function addressOf(stream: Stream, matrix: Matrix): ArrayAddress {
  const { type, start, bytes } = elementAt(stream, matrix.body);
  const [kind, width] = NUMBERS[type] ?? [];
  if (!kind || bytes !== sizeOf(matrix.shape) * width!) {
    throw new Error(`the MATLAB variable ${quoted(matrix.name)} is corrupt`);
  }
  const dtype = dtypeCode(kind, width!, !stream.littleEndian);
  const address = packedArray(dtype, start, matrix.shape.toReversed());
  if (kind !== "f" && classOf(matrix) === CLASS.double) return { ...address, result: "float64" };
  if (kind !== "f" && classOf(matrix) === CLASS.single) return { ...address, result: "float32" };
  return address;
}

function numbersIn(stream: Stream, matrix: Matrix): number[] {
  const ranges = matrix.shape.toReversed().map((to) => ({ from: 0, to }));
  const { data } = readFlat(stream.file, addressOf(stream, matrix), [], ranges);
  return Array.from(data as ArrayLike<number>, Number);
}

function textsIn(stream: Stream, matrix: Matrix): string[] {
  if (classOf(matrix) !== CLASS.char || sizeOf(matrix.shape) === 0) return [];
  const { type, start, bytes } = elementAt(stream, matrix.body);
  const characters =
    type === TYPE.utf8
      ? bytesAt(stream.file, start, bytes).toString()
      : numbersIn(stream, matrix)
          .map((code) => String.fromCharCode(code))
          .join("");
  return rowsOfText(characters, matrix.shape[0]!);
}

function valuesOf(open: () => Stream, matrix: Matrix): (number | string)[] {
  if (matrix.end - matrix.body > MAX_VALUE_BYTES) {
    const limit = formatBytes(MAX_VALUE_BYTES);
    throw new Error(`${quoted(matrix.name)} is too large: a scan reads at most ${limit} of it`);
  }
  const stream = open();
  if (holdsRealNumbers(matrix)) return sizeOf(matrix.shape) ? numbersIn(stream, matrix) : [];
  if (classOf(matrix) !== CLASS.cell) return textsIn(stream, matrix);
  const texts: string[][] = [];
  for (let offset = matrix.body; offset < matrix.end; ) {
    const cell = elementAt(stream, offset);
    texts.push(textsIn(stream, matrixIn(stream, cell)));
    offset = cell.next;
  }
  return texts.flat();
}

function plainVariable(stream: Stream, element: Element): [string, Variable] {
  const matrix = matrixIn(stream, element);
  const array = holdsRealNumbers(matrix)
    ? { ...shapeOf(matrix), arrayAddress: addressOf(stream, matrix) }
    : undefined;
  return [matrix.name, { array, values: () => valuesOf(() => stream, matrix) }];
}

/** A compressed variable is one zlib stream, so any of its samples costs as much as all of them. */
function compressedVariable(outer: Stream, { start, bytes }: Element): [string, Variable] {
  const inflated = (length: number, options: object): Stream => {
    const content = inflateSync(outer.file.read(start, length), options);
    const read = (offset: number, count: number) => {
      if (offset + count > content.length) throw new Error("the MAT-file is corrupt");
      return content.subarray(offset, offset + count);
    };
    return { ...outer, file: { name: outer.file.name, size: content.length, read } };
  };
  const opening = inflated(Math.min(bytes, OPENING_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
  const matrix = matrixIn(opening, elementAt(opening, 0));
  const whole = () => inflated(bytes, { maxOutputLength: matrix.end + TAG_BYTES });
  const decoder = (ranges: IndexRange[]) =>
    readFlat(whole().file, addressOf(opening, matrix), [], ranges);
  const array = holdsRealNumbers(matrix) ? { ...shapeOf(matrix), decoder } : undefined;
  return [matrix.name, { array, values: () => valuesOf(whole, matrix) }];
}

const shapeOf = ({ name, shape }: Matrix) => ({ path: name, shape: shape.toReversed() });
