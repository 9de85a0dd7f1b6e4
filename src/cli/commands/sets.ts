import { describeSet, sets } from "../../api/questions/sets.js";
import type { SetDetail } from "../../api/types.js";
import type { Actions, Invocation } from "../action.js";
import { print, printTable } from "../output.js";

async function list(command: Invocation): Promise<void> {
  const { format } = command.given;
  if (format !== "tree" && format !== "mermaid") return command.answer();
  const { drawLineage } = await import("../../api/lineage.js");
  await print(drawLineage(await command.ask(), format), command.given);
}

async function show(command: Invocation): Promise<void> {
  const { format, output } = command.given;
  // The table of one set already shows its trees.
  if (format === "tree") return printTable(await command.table(), { output, format: "table" });
  if (format !== "mermaid") return command.answer();
  const { drawLineage } = await import("../../api/lineage.js");
  const set = await command.ask<SetDetail>();
  await print(drawLineage([...set.ancestors, set, ...set.descendants], format), command.given);
}

export const SET_ACTIONS: Actions = [
  [sets, list],
  [describeSet, show],
];
