import { readableCell } from "../../tables/write/terminal.js";
import { distinguishingColumns, isPromoted, streamColumns } from "./stream-columns.js";
import type { Stream } from "./streams.js";

/** A short name for each stream, safe to print, that distinguishes it from the others. */
export function streamLabels(streams: readonly Stream[]): string[] {
  const columns = distinguishingColumns(streamColumns(streams));
  const taken = new Set<string>();
  return streams.map(({ line }, i) => {
    const words = columns.flatMap((column) => {
      const cell = column.cells[i];
      if (!cell) return [];
      const text = readableCell(cell.value, cell);
      return [isPromoted(column) ? text : `${readableCell(column.name, { type: "str" })}=${text}`];
    });
    const name = words.join(" ") || "(unnamed)";
    // Two streams with the same label would be taken for one, which could hide a line that has
    // stopped.
    const label = taken.has(name) ? `${name} #${line}` : name;
    taken.add(label);
    return label;
  });
}
