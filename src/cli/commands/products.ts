import { PRODUCT_COLUMNS, products, WINDOW_COLUMNS } from "../../api/questions/products.js";
import type { ProductSummary, ProductWindow } from "../../api/types.js";
import { counted } from "../../wording.js";
import type { Actions, Invocation } from "../action.js";
import { printTable, warn } from "../output.js";

const UNSETTLED = ["outdated", "missing", "failed"] as const;

const unsettledIn = (row: ProductSummary | ProductWindow): number =>
  "status" in row
    ? Number(UNSETTLED.some((status) => status === row.status))
    : UNSETTLED.reduce((sum, status) => sum + row[status], 0);

async function printProducts(command: Invocation<unknown, { name?: string }>): Promise<void> {
  const { tableFromRows } = await import("../../api/result-table.js");
  const rows = await command.ask<(ProductSummary | ProductWindow)[]>();
  const unsettled = rows.reduce((sum, row) => sum + unsettledIn(row), 0);
  if (unsettled > 0) process.exitCode = 1;
  const columns = command.given.name === undefined ? PRODUCT_COLUMNS : WINDOW_COLUMNS;
  await printTable(tableFromRows<object>(columns, rows), command.given);
  if (unsettled > 0) warn(`Outdated, missing or failed: ${counted(unsettled, "window")}.`);
}

export const PRODUCT_ACTIONS: Actions = [[products, printProducts]];
