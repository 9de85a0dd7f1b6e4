import { digits, fields, listOf, nullable, type Shaped, text } from "./shape.js";

export interface SourceName {
  /** Absent for the index's own archive. */
  baseUri?: string;
  sourcePath: string;
}

/** A source as one batch wrote it. Writing it again, or removing it, makes this stale. */
export interface InputSource extends SourceName {
  batch: bigint;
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

function jsonText(value: unknown): value is string {
  try {
    return text(value) && JSON.parse(value) !== undefined;
  } catch {
    return false;
  }
}

export const setShape = fields({
  name: text,
  analyser: nullable(text),
  analyser_version: nullable(text),
  parameters: nullable(jsonText),
  inputs: listOf(text),
  sources: listOf(fields({ base_uri: nullable(text), source_path: text, batch: digits })),
});

type SetJson = Shaped<typeof setShape>;

export function setToJson({ name, analyser, inputs, sources }: SetDefinition): SetJson {
  return {
    name,
    analyser: analyser?.name ?? null,
    analyser_version: analyser?.version ?? null,
    // As text, so that every commit has the same schema for readers in SQL.
    parameters: JSON.stringify(analyser?.parameters) ?? null,
    inputs: [...inputs],
    sources: sources.map(({ baseUri, sourcePath, batch }) => ({
      base_uri: baseUri ?? null,
      source_path: sourcePath,
      batch: String(batch),
    })),
  };
}

export function setFromJson(json: SetJson): SetDefinition {
  const version = json.analyser_version ?? undefined;
  const parameters = json.parameters === null ? undefined : JSON.parse(json.parameters);
  return {
    name: json.name,
    analyser: json.analyser === null ? undefined : { name: json.analyser, version, parameters },
    inputs: json.inputs,
    sources: json.sources.map((source) => ({
      baseUri: source.base_uri ?? undefined,
      sourcePath: source.source_path,
      batch: BigInt(source.batch),
    })),
  };
}
