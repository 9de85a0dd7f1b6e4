import { extname } from "node:path";
import { coverage, drawCoverage, gaps, overlaps, status } from "../../api/questions/sessions.js";
import type { CoverageOptions, LineStatus } from "../../api/types.js";
import { counted } from "../../wording.js";
import type { Actions, Invocation } from "../action.js";
import { chosenFormat, print, printTable, warn } from "../output.js";

const printGaps = (command: Invocation<unknown, { overlaps?: boolean }>) =>
  command.answer(command.given.overlaps ? overlaps : gaps);

async function printCoverage(command: Invocation<unknown, CoverageOptions>): Promise<void> {
  const { given } = command;
  const isSvgFile = extname(given.output ?? "").toLowerCase() === ".svg";
  const format = given.format ?? (isSvgFile ? "svg" : chosenFormat(given));
  const isDrawn = format === "svg" || (format === "table" && !given.per);
  if (!isDrawn) return command.answer();
  const how = {
    format: format === "svg" ? "svg" : "text",
    width: process.stdout.columns || undefined,
  };
  await print([await command.ask<string>(how, drawCoverage)], given);
}

async function printStatus(command: Invocation): Promise<void> {
  const { statusTable } = await import("../../api/status.js");
  const rows = await command.ask<LineStatus[]>();
  const stale = rows.filter((row) => row.stale).length;
  if (rows.length === 0 || stale > 0) process.exitCode = 1;
  await printTable(statusTable(rows), command.given);
  if (rows.length === 0) warn("No line of recording matches.");
  if (stale > 0) {
    warn(`Silent for longer than --max-age: ${stale} of ${counted(rows.length, "line")}.`);
  }
}

export const SESSION_ACTIONS: Actions = [
  [gaps, printGaps],
  [coverage, printCoverage],
  [status, printStatus],
];
