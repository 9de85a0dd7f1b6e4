/** The options with which `select` and `chunk` take a catalogue of events. */
import type { Command } from "commander";
import type { WindowFileOptions, WindowMargins, WindowQuery } from "../api/types.js";
import { invalidInput } from "../errors.js";
import { dateOrderOption, timeUnitOption } from "./arguments.js";

export interface WindowFlags extends WindowFileOptions, WindowMargins {
  windows?: string;
}

export function windowsCommand(command: Command, result: string): Command {
  return command
    .option("--windows <file>", `a table of start and end, or of events' times: ${result}`)
    .option("--before <length>", "start each window this much earlier, such as 5s")
    .option("--after <length>", "end each window this much later, such as 55s")
    .addOption(dateOrderOption())
    .addOption(timeUnitOption());
}

export async function windowsOf(flags: WindowFlags): Promise<WindowQuery | { windows: undefined }> {
  const { windows: path, before, after } = flags;
  if (path === undefined) {
    if (before === undefined && after === undefined) return { windows: undefined };
    throw invalidInput("--before and --after widen windows. Give those with --windows.");
  }
  const { readWindows } = await import("../api/files.js");
  return { windows: await readWindows(path, flags), before, after };
}
