/** What commits, checkpoints and ledgers share as JSON. See spec/log.md. */
import { createHash } from "node:crypto";
import { SpoolhouseError } from "../../errors.js";
import { checkReadable, FORMAT_1, FORMAT_VERSION, type Format, isFormat1 } from "../format.js";
import { fields, fromJson, listOf, type Schema, text, textThat, whole } from "./json-schema.js";

export const WHAT_IS_THIS = "spoolhouse-index";

/** Of a commit, or of a checkpoint or ledger before compression. */
export const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

export const sha256 = (data: Uint8Array | string) =>
  createHash("sha256").update(data).digest("hex");

export function damaged(path: string, fault: string): SpoolhouseError {
  return new SpoolhouseError(
    "damaged",
    `${path} ${fault}. \`spoolhouse verify\` lists all damage, and says how to repair it.`,
  );
}

export const isDamage = (error: unknown) =>
  error instanceof SpoolhouseError && error.code === "damaged";

const headerSchema = fields({
  whatIsThis: textThat((value) => value === WHAT_IS_THIS),
  formatVersion: whole,
  version: whole,
});

const format2Schema = fields({
  indexId: text,
  readerFeatures: listOf(text),
  writerFeatures: listOf(text),
});

export interface Header {
  /** The version in the document's key. */
  version: number;
  format: Format;
}

export function encodeDocument<T>(schema: Schema<T>, document: Header & T): string {
  const { version, format } = document;
  return JSON.stringify(
    Object.assign(
      {},
      headerSchema.toJson({ ...format, whatIsThis: WHAT_IS_THIS, version }),
      !isFormat1(format) && format2Schema.toJson({ ...format, indexId: format.indexId! }),
      schema.toJson(document),
    ),
  );
}

/** The format is checked first, since a newer release's documents may have any other fields. */
export function decodeDocument<T>(
  schema: Schema<T>,
  bytes: Buffer,
  { path, version }: { path: string; version: number },
): Header & T {
  const json = parseJson(bytes, path);
  function read<Value>(part: Schema<Value>): Value {
    const result = fromJson(part, json);
    if ("value" in result) return result.value;
    throw damaged(path, `has a missing or malformed field (${result.badField})`);
  }
  const header = fromJson(headerSchema, json);
  if (!("value" in header)) throw damaged(path, "was not written for a Spoolhouse index");
  const { formatVersion } = header.value;
  if (formatVersion > FORMAT_VERSION) throw newerFormat(path, formatVersion);
  const format = formatVersion > 1 ? { formatVersion, ...read(format2Schema) } : FORMAT_1;
  checkReadable(format, path);
  if (header.value.version !== version)
    throw damaged(path, `holds version ${header.value.version}`);
  return { version, format, ...read(schema) };
}

function parseJson(bytes: Buffer, path: string): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw damaged(path, "is not valid JSON");
  }
}

function newerFormat(path: string, formatVersion: number): SpoolhouseError {
  return new SpoolhouseError(
    "unsupported",
    `${path} is in index format ${formatVersion}, which is newer than this release reads ` +
      `(${FORMAT_VERSION}). Upgrade Spoolhouse.`,
  );
}
