/** Parses a pickle of protocol 4 or 5 as data. Nothing is run, and large arrays are not read. */
import { bytesAt } from "../../model/bytes.js";
import type { SourceFile } from "../../model/scanner.js";
import { Call, Global, type Pickled } from "../common/pickle.js";
import { OP } from "./opcodes.js";

/** Short bytes are held as protocol 0 holds them, so that `pythonValue` reads both alike. */
const ENCODE = new Global("_codecs", "encode");
/** Stands for longer bytes. Its arguments are their offset and length. */
const IN_FILE = new Global("", "bytes in the file");
const MAX_HELD_BYTES = 64;
const MAX_TEXT_BYTES = 16 * 1024 * 1024;
const MAX_OPCODES = 20_000_000;

/** The bytes that a pickled value stands for. Undefined if it is something else, or is too long. */
export function pickledBytes(file: SourceFile, value: Pickled | undefined, limit: number) {
  if (!(value instanceof Call)) return undefined;
  const [first, length] = value.args;
  if (value.callee === ENCODE) return Buffer.from(String(first), "latin1");
  const isHeld = value.callee === IN_FILE && Number(length) <= limit;
  return isHeld ? bytesAt(file, Number(first), Number(length)) : undefined;
}

/** Where the bytes are that a pickled value stands for, unless they are so few that it holds them. */
export function placeOfBytes(value: Pickled | undefined) {
  if (!(value instanceof Call) || value.callee !== IN_FILE) return undefined;
  return { offset: Number(value.args[0]), length: Number(value.args[1]) };
}

export function parseBinaryPickle(file: SourceFile): Pickled {
  const stack: Pickled[] = [];
  const marks: number[] = [];
  const memo: Pickled[] = [];
  let at = 0;

  function need<T>(value: T | undefined | false): T {
    if (value !== undefined && value !== false) return value;
    throw new Error(`the pickle is cut short or corrupt, at byte ${at}`);
  }
  function skip(length: number): number {
    need(at + length <= file.size);
    at += length;
    return at - length;
  }
  const take = (length: number) => bytesAt(file, skip(length), length);
  const uint = (width: number) =>
    width === 8 ? Number(take(8).readBigUInt64LE()) : take(width).readUIntLE(0, width);
  const text = (length: number) => take(need(length <= MAX_TEXT_BYTES && length)).toString();
  const bytes = (length: number) =>
    length <= MAX_HELD_BYTES
      ? new Call(ENCODE, [take(length).toString("latin1")])
      : new Call(IN_FILE, [skip(length), length]);
  function integer(length: number): bigint {
    const hex = Buffer.from(take(length)).reverse().toString("hex");
    return BigInt.asIntN(8 * length, BigInt(`0x0${hex}`));
  }
  const pop = (count: number) => stack.splice(need(stack.length >= count && stack.length - count));
  const popToMark = () => stack.splice(need(marks.pop()));
  const top = () => need(stack.at(-1));

  function call([callee, args]: Pickled[]): Call {
    // A callee that is itself the result of a call has no name.
    const name = callee instanceof Global ? callee : new Global("", "");
    return new Call(name, [...need(Array.isArray(args) && args)]);
  }
  function append(items: Pickled[]): void {
    const list = top();
    if (Array.isArray(list)) for (const item of items) list.push(item);
  }
  function setItems(items: Pickled[]): void {
    const target = top();
    // Protocol 0 gives the items of a dictionary's subclass as its third argument.
    if (target instanceof Call) target.args[2] ??= new Map();
    const map = target instanceof Call ? target.args[2] : target;
    for (let key = 0; key + 1 < items.length; key += 2) {
      need(map instanceof Map && map).set(items[key]!, items[key + 1]!);
    }
  }
  function build([state]: Pickled[]): void {
    const target = top();
    need(target instanceof Call && target).state = state;
  }

  /** Opcodes that push what they return. */
  const pushes: Record<number, () => Pickled> = {
    [OP.NONE]: () => null,
    [OP.NEWTRUE]: () => true,
    [OP.NEWFALSE]: () => false,
    [OP.BININT]: () => integer(4),
    [OP.BININT1]: () => BigInt(uint(1)),
    [OP.BININT2]: () => BigInt(uint(2)),
    [OP.LONG1]: () => integer(uint(1)),
    [OP.BINFLOAT]: () => take(8).readDoubleBE(),
    [OP.SHORT_BINUNICODE]: () => text(uint(1)),
    [OP.BINUNICODE]: () => text(uint(4)),
    [OP.SHORT_BINBYTES]: () => bytes(uint(1)),
    [OP.BINBYTES]: () => bytes(uint(4)),
    [OP.BINBYTES8]: () => bytes(uint(8)),
    [OP.BYTEARRAY8]: () => bytes(uint(8)),
    [OP.EMPTY_TUPLE]: () => [],
    [OP.EMPTY_LIST]: () => [],
    [OP.EMPTY_SET]: () => [],
    [OP.EMPTY_DICT]: () => new Map(),
    [OP.TUPLE1]: () => pop(1),
    [OP.TUPLE2]: () => pop(2),
    [OP.TUPLE3]: () => pop(3),
    [OP.TUPLE]: popToMark,
    [OP.FROZENSET]: popToMark,
    [OP.BINGET]: () => memo[uint(1)] ?? null,
    [OP.LONG_BINGET]: () => memo[uint(4)] ?? null,
    [OP.REDUCE]: () => call(pop(2)),
    [OP.NEWOBJ]: () => call(pop(2)),
    [OP.NEWOBJ_EX]: () => call(pop(3)),
    [OP.STACK_GLOBAL]: () => {
      const [module, name] = pop(2).map((part) => need(typeof part === "string" && part));
      return new Global(module!, name!);
    },
  };
  const effects: Record<number, () => unknown> = {
    [OP.PROTO]: () => skip(1),
    [OP.FRAME]: () => skip(8),
    [OP.MEMOIZE]: () => memo.push(top()),
    [OP.MARK]: () => marks.push(stack.length),
    [OP.POP]: () => pop(1),
    [OP.POP_MARK]: popToMark,
    [OP.APPEND]: () => append(pop(1)),
    [OP.APPENDS]: () => append(popToMark()),
    [OP.ADDITEMS]: () => append(popToMark()),
    [OP.SETITEM]: () => setItems(pop(2)),
    [OP.SETITEMS]: () => setItems(popToMark()),
    [OP.BUILD]: () => build(pop(1)),
  };

  for (let count = 0; count < MAX_OPCODES; count++) {
    const opcode = uint(1);
    if (opcode === OP.STOP) return top();
    const push = pushes[opcode];
    if (push) stack.push(push());
    else need(effects[opcode])();
  }
  throw new Error("the pickle is over the limit of 20 million opcodes");
}
