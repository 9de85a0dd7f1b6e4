import type { Command } from "commander";
import type { ConditionNode } from "../../read/conditions.js";
import { type Table, tableOf } from "../../tables/table.js";
import { example } from "../arguments.js";
import { chosenFormat, printTable } from "../output.js";
import { type ReadOptions, readingCommand, SELECTORS_HELP, withQuery } from "../reading.js";

/** Shares are indented like their conditions, so that only siblings line up. */
function treeTable(nodes: readonly ConditionNode[]): Table {
  const rows = nodes.map(({ condition, count, share }) => {
    const indent = "  ".repeat(condition.split(".").length - 1);
    return { condition: indent + condition, count, share: `${indent}${(share * 100).toFixed(1)}%` };
  });
  return tableOf({ condition: "str", count: "int", share: "str" }, rows);
}

export function addConditionsCommand(program: Command): void {
  readingCommand(program, "conditions")
    .description("Count the matching observations as a tree, with shares among siblings")
    .argument("[selectors...]", SELECTORS_HELP)
    .addHelpText(
      "after",
      example("spoolhouse conditions archive set=qc station=ARM1 time=2024-01-01..2024-02-01"),
    )
    .action(async (index: string, selectors: string[], options: ReadOptions) => {
      const { CONDITION_COLUMNS, listConditions } = await import("../../read/conditions.js");
      const { observationsOf } = await import("../../read/conditions.js");
      const { resolveQuery } = await import("../../sessions/pin-query.js");
      const nodes = await withQuery(index, selectors, options, async (query) =>
        listConditions(await resolveQuery(observationsOf(query))),
      );
      const isForPeople = chosenFormat(options) === "table";
      await printTable(isForPeople ? treeTable(nodes) : tableOf(CONDITION_COLUMNS, nodes), options);
    });
}
