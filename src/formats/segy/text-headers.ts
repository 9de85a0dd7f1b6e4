/** The text header, and the extended ones that lie between the binary header and the traces. */
import { bytesAt } from "../../model/bytes.js";
import type { SourceFile } from "../../model/scanner.js";
import { counted } from "../../wording.js";

export const TEXT_BYTES = 3200;
export const FILE_HEADER_BYTES = 3600;
const MAX_TEXT_HEADERS = 32_767;
const STANZA_NAME_BYTES = 80;
const EBCDIC_OPEN_BRACKET = 0x4d;

/** The letters, digits and signs that we need from EBCDIC, as runs from each code. */
const EBCDIC = new Map(
  Object.entries({
    " ": 0x40,
    ".<(": 0x4b,
    ")": 0x5d,
    "-/": 0x60,
    "_>?": 0x6d,
    ":#@'=\"": 0x7a,
    abcdefghi: 0x81,
    jklmnopqr: 0x91,
    stuvwxyz: 0xa2,
    ABCDEFGHI: 0xc1,
    JKLMNOPQR: 0xd1,
    STUVWXYZ: 0xe2,
    "0123456789": 0xf0,
  }).flatMap(([letters, code]) => [...letters].map((letter, at) => [code + at, letter] as const)),
);

export const fromEbcdic = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => EBCDIC.get(byte) ?? " ").join("");

/**
 * The first text header as lines. Most of its bytes are blanks, which show whether it is ASCII or
 * EBCDIC.
 */
export function cardsOf(header: Buffer): string {
  const bytes = header.subarray(0, TEXT_BYTES);
  const count = (blank: number) => bytes.reduce((sum, byte) => sum + Number(byte === blank), 0);
  return decode(bytes, count(0x40) > count(0x20)).replace(/.{80}/gs, "$&\n");
}

export interface TextHeaders {
  /** The offset of the byte after the last. */
  end: number;
  /** The XML of the stanza that lays out the trace headers, if there is one. */
  layout?: string;
}

/** A count of -1 means that they go on up to and including an EndText stanza. */
export function readTextHeaders(file: SourceFile, count: number): TextHeaders {
  const headers: TextHeaders = { end: FILE_HEADER_BYTES };
  let stanza = "";
  let isEbcdic = false;
  for (let index = 0; count < 0 ? stanza !== "seg:endtext" : index < count; index++) {
    if (headers.end + TEXT_BYTES > file.size || index === MAX_TEXT_HEADERS) {
      const expected = count < 0 ? "an EndText stanza" : counted(count, "extended text header");
      throw new Error(`the SEG-Y file is cut short or corrupt: it should have ${expected}`);
    }
    const opening = bytesAt(file, headers.end, STANZA_NAME_BYTES);
    const opensInEbcdic = opening[0] === EBCDIC_OPEN_BRACKET && opening[1] === EBCDIC_OPEN_BRACKET;
    const name = /^\(\((.*?)(?:\)\)|$)/s.exec(decode(opening, opensInEbcdic))?.[1];
    // A header without a name continues the stanza before it.
    if (name !== undefined) {
      stanza = name.replace(/\s/g, "").toLowerCase();
      isEbcdic = opensInEbcdic;
    }
    if (stanza.startsWith("seg:layout")) {
      const text = decode(bytesAt(file, headers.end, TEXT_BYTES), isEbcdic);
      headers.layout = (headers.layout ?? "") + text;
    }
    headers.end += TEXT_BYTES;
  }
  return headers;
}

const decode = (bytes: Buffer, isEbcdic: boolean): string =>
  isEbcdic ? fromEbcdic(bytes) : bytes.toString("latin1");
