/** The API's query parameters, as JSON Schema: the same text checks requests and documents them. */
import { SNAPSHOT } from "../../api/questions/common.js";
import { type Given, type Option, snakeCase } from "../../api/questions/question.js";

export const DOWNLOAD_TYPES = {
  jsonl: "application/jsonl",
  csv: "text/csv; charset=utf-8",
  parquet: "application/vnd.apache.parquet",
  arrow: "application/vnd.apache.arrow.file",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

export type DownloadFormat = keyof typeof DOWNLOAD_TYPES;

/** Those that the server reads itself. It passes the others on to the question. */
export interface Params {
  select?: string[];
  as_of?: string;
  commit_id?: string;
  include_invalid?: boolean;
  uncorrected?: boolean;
  format?: "json" | DownloadFormat;
  limit?: number;
  cursor?: string;
  columns?: string[];
  by?: string[];
  max_age?: string;
  per?: string;
  bins?: number;
  start?: string;
  end?: string;
  year?: number;
  lane?: string;
  gap?: string;
  step?: -1 | 0 | 1;
  brief?: boolean;
}

/** By the names of query parameters. */
export type Schemas = Record<string, object>;

export function schemasOf(options: Record<string, Option> = {}): Schemas {
  const offered = Object.entries(options).filter(([, { schema }]) => schema);
  return Object.fromEntries(
    offered.map(([name, { schema, help }]) => [
      snakeCase(name),
      { ...schema, description: `${help[0]!.toUpperCase()}${help.slice(1)}.` },
    ]),
  );
}

/** The parameters that these options declare, under the library's names. */
export const givenIn = (params: Params, options: Record<string, Option> = {}): Given =>
  Object.fromEntries(
    Object.keys(options).map((name) => [name, (params as Given)[snakeCase(name)]]),
  );

export const text = (description: string) => ({ type: "string", description });

export const PINNING = {
  ...schemasOf({ asOf: SNAPSHOT.asOf }),
  commit_id: text("Refuse with 409 unless the version that is read has this id, from `snapshot`."),
};

export const READING = { ...PINNING, ...schemasOf(SNAPSHOT) };

export const SELECTING = {
  select: {
    type: "array",
    items: { type: "string" },
    maxItems: 200,
    description:
      "A selector as the command line takes it, such as `station=ARM*`. May be given again.",
  },
  ...READING,
};

export const PAGING = {
  format: {
    ...text("`json` gives pages. The others download the whole result."),
    enum: ["json", ...Object.keys(DOWNLOAD_TYPES)],
  },
  limit: { type: "integer", minimum: 1, description: "Rows in a page, or in all of a download." },
  cursor: text("The `next` of the page before. Keep the other parameters as they were."),
};

export const querySchema = (properties: Schemas, required: string[] = []) => ({
  type: "object",
  additionalProperties: false,
  properties,
  required,
});
