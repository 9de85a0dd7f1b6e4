import { isUtf8 } from "node:buffer";
import { RecordBlock } from "../../../encode/records/record-block.js";
import { invalidInput, messageOf } from "../../../errors.js";
import type { RecordInput } from "../../../model/record.js";
import { printable } from "../../../wording.js";
import { type Input, lineOf, MAX_RECORD_BYTES, tooLong } from "../input.js";
import { peek } from "../peek.js";
import type { LineNumbers } from "./line-numbers.js";
import { notUtf8 } from "./text.js";

/** The bytes of one record, and the line on which it starts. */
type Found = (bytes: Buffer, line: number) => void;

/** Finds the records in `bytes`, and returns what is left over. */
interface Splitter {
  line: number;
  split(bytes: Buffer, isLast: boolean): Buffer;
}

const [NEWLINE, QUOTE, BACKSLASH, SPACE] = Buffer.from('\n"\\ ') as unknown as number[];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

function lineSplitter(found: Found): Splitter {
  return {
    line: 1,
    split(bytes, isLast) {
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE!); end >= 0; end = bytes.indexOf(NEWLINE!, start)) {
        found(bytes.subarray(start, end), this.line++);
        start = end + 1;
      }
      if (isLast) found(bytes.subarray(start), this.line);
      return bytes.subarray(start);
    },
  };
}

/** Just past the object that opens at `start`, or -1 if it does not close. */
function objectEnd(bytes: Buffer, start: number): number {
  let depth = 0;
  let inText = false;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inText = !inText;
    else if (inText) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_OBJECT && --depth === 0) return at + 1;
  }
  return -1;
}

/** For a list of records, or records that spread over several lines. */
function objectSplitter(found: Found, name: string): Splitter {
  let inList = false;
  return {
    line: 1,
    split(bytes, isLast) {
      const refusal = (problem: string) => invalidInput(`${lineOf(name, this.line)}: ${problem}.`);
      let at = 0;
      while (at < bytes.length) {
        const byte = bytes[at]!;
        if (byte === OPEN_OBJECT) {
          const end = objectEnd(bytes, at);
          if (end < 0) break;
          found(bytes.subarray(at, end), this.line);
          for (; at < end; at++) if (bytes[at] === NEWLINE) this.line++;
          continue;
        }
        if (byte === NEWLINE) this.line++;
        else if (byte === (inList ? CLOSE_LIST : OPEN_LIST)) inList = !inList;
        else if (byte > SPACE! && String.fromCharCode(byte) !== ",") {
          throw refusal("expected a patch record, which starts with {");
        }
        at++;
      }
      if (isLast && (inList || at < bytes.length)) throw refusal("the JSON is cut short");
      return bytes.subarray(at);
    },
  };
}

export function parsed(json: string, place: () => string): RecordInput {
  try {
    return JSON.parse(json) as RecordInput;
  } catch (error) {
    const reason = printable(messageOf(error));
    // As Python's `json.dumps` writes them.
    const bare = /: ?(NaN|-?Infinity)\b/.exec(json)?.[1];
    const advice = bare ? ` Write ${bare} as {"kind": "float", "value": "${bare}"}.` : "";
    throw invalidInput(`${place()}: this is not valid JSON (${reason}).${advice}`);
  }
}

/** The texts of some records, and the line on which each starts. */
export interface JsonTexts {
  texts: string[];
  lines: number[];
}

/** Splits JSON Lines, a JSON list of records, or records that are printed over several lines. */
export async function* jsonTexts(
  utf8: AsyncIterable<Uint8Array>,
  name: string,
): AsyncIterable<JsonTexts> {
  let block: JsonTexts = { texts: [], lines: [] };
  const found: Found = (bytes, line) => {
    if (bytes.length > MAX_RECORD_BYTES) throw tooLong(lineOf(name, line));
    const text = bytes.toString();
    if (text.includes("\ufffd") && !isUtf8(bytes)) throw notUtf8(lineOf(name, line));
    // Files that were joined with `cat` may each bring a byte-order mark, which `trim` drops.
    const json = text.trim();
    if (json === "") return;
    block.texts.push(json);
    block.lines.push(line);
  };

  const { head, all } = await peek(utf8, (head) => Buffer.concat(head).length >= 4096);
  const isLines = !/^\s*(\[|\{\s*\n)/.test(Buffer.concat(head).toString());
  const splitter = isLines ? lineSplitter(found) : objectSplitter(found, name);
  let rest: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of all) {
      rest = splitter.split(Buffer.concat([rest, chunk]), false);
      if (rest.length > MAX_RECORD_BYTES) throw tooLong(lineOf(name, splitter.line));
      yield block;
      block = { texts: [], lines: [] };
    }
    splitter.split(rest, true);
  } catch (error) {
    // An earlier record that is not JSON may be the cause.
    for (const [i, text] of block.texts.entries())
      parsed(text, () => lineOf(name, block.lines[i]!));
    throw error;
  }
  yield block;
}

/** Reads patch records one by one. */
export async function* recordGroups(
  blocks: AsyncIterable<JsonTexts>,
  name: string,
  numbers: LineNumbers,
): Input["groups"] {
  for await (const { texts, lines } of blocks) {
    for (const line of lines) numbers.add(line);
    yield new RecordBlock(function* () {
      let at = 0;
      const place = (): string => lineOf(name, lines[at]!);
      for (; at < texts.length; at++) yield parsed(texts[at]!, place);
    });
  }
}
