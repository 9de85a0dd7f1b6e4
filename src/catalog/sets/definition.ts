import {
  converted,
  fields,
  int64,
  listOf,
  nullable,
  optional,
  text,
  textThat,
} from "../log/json-schema.js";

export interface SourceName {
  /** Absent for the index's own archive. */
  baseUri?: string;
  sourcePath: string;
}

/** A source as it was when a set was made from it. */
export interface InputSource extends SourceName {
  batch: bigint;
  /** Its fingerprint, or else its size and mtime as `SIZE@MTIME`. Absent if it had neither. */
  content?: string;
}

export interface Analyser {
  name: string;
  version?: string;
  /** Any JSON value. */
  parameters?: unknown;
}

export interface SetDefinition {
  name: string;
  analyser?: Analyser;
  /** The sets that it derives from. */
  inputs: readonly string[];
  sources: readonly InputSource[];
}

export function isJson(value: string): boolean {
  try {
    return JSON.parse(value) !== undefined;
  } catch {
    return false;
  }
}

export const setSchema = converted(
  fields({
    name: text,
    analyser: nullable(text),
    analyserVersion: nullable(text),
    parameters: nullable(textThat(isJson)),
    inputs: listOf(text),
    sources: listOf(
      fields({ baseUri: nullable(text), sourcePath: text, batch: int64, content: optional(text) }),
    ),
  }),
  ({ analyser: name, analyserVersion: version, parameters, ...set }): SetDefinition => ({
    ...set,
    analyser:
      name === undefined
        ? undefined
        : { name, version, parameters: parameters && JSON.parse(parameters) },
  }),
  ({ analyser, ...set }) => ({
    ...set,
    analyser: analyser?.name,
    analyserVersion: analyser?.version,
    // As text, so that every commit has the same schema for readers in SQL.
    parameters: JSON.stringify(analyser?.parameters),
  }),
);
