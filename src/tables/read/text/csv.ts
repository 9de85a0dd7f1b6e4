import { invalidInput } from "../../../errors.js";
import type { RecordInput } from "../../../model/record.js";
import { FlatRecords, inputColumns, refusal } from "../flat-records.js";
import { inferSchema } from "../inferred-schema.js";
import { GROUP_CELLS, type Input, lineOf, type TableOptions } from "../input.js";
import { namesPath } from "../meanings.js";
import { csvRows, findHeader, HEADER_LINES } from "./csv-rows.js";
import { LineNumbers } from "./line-numbers.js";
import { lineBlocks } from "./text.js";

/** Reads the text twice: first to settle what its columns hold. */
export function readCsv(
  open: () => AsyncIterable<Buffer>,
  name: string,
  { decimal, dateOrder, timeUnit, onWarning }: TableOptions,
): Input {
  const lines = new LineNumbers();

  async function* groups(): AsyncIterable<RecordInput[]> {
    const { header, all } = await findHeader(lineBlocks(open(), name), namesPath);
    if (!header) {
      throw invalidInput(
        `${name} is not JSON, Parquet or Arrow, nor CSV with a column named source_path or path ` +
          `in its first ${HEADER_LINES} lines. To index data files, use \`spoolhouse update\`.`,
      );
    }
    const named = inputColumns(header.names, lineOf(name, header.line));
    const { columns, style, doubts } = await inferSchema(named, csvRows(all, header, name), {
      decimal,
      seenDecimal: header.delimiter === "," ? "." : undefined,
      dateOrder,
      timeUnit,
    });
    for (const { line, message } of doubts) onWarning?.(`${lineOf(name, line)}: ${message}`);
    const records = new FlatRecords(columns, style);

    let group: RecordInput[] = [];
    let cells = 0;
    for await (const { row, line } of csvRows(lineBlocks(open(), name), header, name)) {
      try {
        group.push(records.read(row));
      } catch (error) {
        throw refusal(error, lineOf(name, line));
      }
      lines.add(line);
      cells += row.length;
      if (cells < GROUP_CELLS) continue;
      yield group;
      [group, cells] = [[], 0];
    }
    yield group;
  }
  return { groups: groups(), locate: (position) => lineOf(name, lines.at(position)), isFlat: true };
}
