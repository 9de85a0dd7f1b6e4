import type { ComponentChildren, HTMLAttributes } from "preact";
import { counted } from "../../src/wording.js";
import type { Page } from "../api.js";

/** A column with nothing in any row is left out. A `prose` column wraps its text. */
export type Column<Row> = [title: string, cell: (row: Row) => ComponentChildren, kind?: "prose"];

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowProps?(row: Row): HTMLAttributes<HTMLTableRowElement>;
}

export function Table<Row>({ label, columns, rows, rowProps }: TableProps<Row>) {
  const shown = columns.filter(([, cell]) => rows.some(cell));
  return (
    <div class="scroller">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(([title], column) => (
              <th key={column}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, i) => (
            <tr key={i} {...rowProps?.(row)}>
              {shown.map(([, cell, kind], column) => (
                <td key={column} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Says so when a listing has more rows than the page has fetched. */
export function Remainder({ page, noun }: { page: Page<unknown>; noun: string }) {
  if (page.next === null) return null;
  return (
    <p class="pager muted">
      These are the first {counted(page.rows.length, noun)}. The command below lists them all.
    </p>
  );
}
