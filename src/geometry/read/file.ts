/** Reads a file of places, whose content shows its format. */
import { buffer } from "node:stream/consumers";
import { invalidInput, messageOf } from "../../errors.js";
import type { ArrowInput } from "../../tables/read/arrow.js";
import { fileBytes } from "../../tables/read/bytes.js";
import { arrowTable, type CellTable, fileTable } from "../../tables/read/cell-table.js";
import type { Cell } from "../../tables/read/cells.js";
import { placeColumn } from "../../tables/read/column-names.js";
import type { DecimalMark } from "../../tables/read/numbers.js";
import { peek } from "../../tables/read/peek.js";
import { type SniffedFile, withSniffedFile } from "../../tables/read/text/sniff.js";
import { asUtf8 } from "../../tables/read/text/text.js";
import { formatBytes } from "../../wording.js";
import { MAX_OBJECT_BYTES } from "../stored.js";
import { type Columns, readColumns } from "./columns.js";
import { type DasOptions, isDasMetadata, type Json, readDasMetadata } from "./das-metadata.js";
import { settlePositions } from "./positions.js";
import { geoJsonRoute, isGeoJson, kmlRoute } from "./routes.js";

/** A path, `-` for standard input, an Arrow table, or rows. */
export type PlaceSource = string | ArrowInput | readonly Record<string, unknown>[];

export interface PlaceFileOptions extends DasOptions {
  decimal?: DecimalMark | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

export interface Places {
  columns: Columns;
  /** The file's own, if it names one. */
  crs?: string | undefined;
  /** If the file is FDSN's DAS metadata. */
  document?: Json;
}

const KEY_COLUMN = {
  isNamed: (heading: string) =>
    /^(distance|channel|latitude|longitude|x|y)$/.test(placeColumn(heading).name),
  wanted: "a column named distance, channel or latitude",
};

export async function textOfFile(bytes: AsyncIterable<Buffer>, name: string): Promise<string> {
  async function* limited(): AsyncIterable<Buffer> {
    let size = 0;
    for await (const block of asUtf8(bytes, name)) {
      size += block.length;
      if (size > MAX_OBJECT_BYTES)
        throw invalidInput(`${name} is past the limit of ${formatBytes(MAX_OBJECT_BYTES)}.`);
      yield block;
    }
  }
  return (await buffer(limited())).toString();
}

function cellOf(value: unknown): Cell | undefined {
  if (value === null || value === undefined) return undefined;
  if (typeof value === "number") return { kind: "float", value };
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function tableOfRows(rows: readonly Json[], name: string): CellTable {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row ?? {})))];
  return {
    names,
    place: name,
    seenDecimal: ".",
    rows: rows.map((row, position) => ({
      position,
      cellIn: (column) => cellOf(row?.[names[column]!]),
    })),
    locate: (row) => `${name}, row ${row + 1}`,
  };
}

/** One value, or a value on each line. */
function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    try {
      return text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    } catch {
      throw invalidInput(`${name} is not valid JSON: ${messageOf(error)}.`);
    }
  }
}

async function placesIn(
  file: SniffedFile,
  options: PlaceFileOptions,
): Promise<Places | CellTable | undefined> {
  const { name } = file;
  if (file.format !== "JSON" && file.format !== "CSV") return fileTable(file, KEY_COLUMN);
  const { head, all } = await peek(
    file.format === "JSON" ? file.bytes : fileBytes(file.path),
    ({ length }) => length > 0,
  );
  const start = Buffer.concat(head)
    .subarray(0, 1000)
    .toString("latin1")
    .replace(/[^!-~]/g, "");
  if (start.startsWith("<")) return { columns: kmlRoute(await textOfFile(all, name), name) };
  if (!/^(\{|\[\{)/.test(start)) return fileTable({ name, format: "JSON", bytes: all }, KEY_COLUMN);
  const json = parseJson(await textOfFile(all, name), name) as Json | Json[];
  if (Array.isArray(json)) return tableOfRows(json, name);
  if (isGeoJson(json)) return geoJsonRoute(json, name);
  return isDasMetadata(json) ? readDasMetadata(json, name, options) : tableOfRows([json], name);
}

export async function readPlaces(source: PlaceSource, options: PlaceFileOptions): Promise<Places> {
  async function finish(found: Places | CellTable | undefined, name: string): Promise<Places> {
    if (!found) throw invalidInput(`${name} has no rows.`);
    const places =
      "columns" in found ? found : { columns: await readColumns(found, name, options.decimal) };
    await settlePositions(places.columns, {
      ...options,
      crs: options.crs ?? (places as Places).crs,
    });
    return places;
  }
  if (typeof source === "string") {
    return withSniffedFile(source, async (file) =>
      finish(await placesIn(file, options), file.name),
    );
  }
  if (Array.isArray(source)) return finish(tableOfRows(source, "the table"), "the table");
  if (typeof source !== "object" || source === null || !("batches" in source)) {
    throw invalidInput("Give the path of a file, an Arrow table or a list of rows.");
  }
  return finish(await arrowTable(source, "the table"), "the table");
}
