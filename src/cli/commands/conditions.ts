import type { Command } from "commander";
import { example } from "../arguments.js";
import { printsSelectionTable, readingCommand, SELECTORS_HELP } from "../reading.js";

export function addConditionsCommand(program: Command): void {
  readingCommand(program, "conditions")
    .description("Count the matching observations as a tree, with shares among siblings")
    .argument("[selectors...]", SELECTORS_HELP)
    .addHelpText(
      "after",
      example("spoolhouse conditions archive set=qc station=ARM1 time=2024-01-01..2024-02-01"),
    )
    .action(printsSelectionTable((selection) => selection.tables.conditions()));
}
