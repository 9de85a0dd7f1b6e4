import { overview, waterfall } from "../../api/questions/pictures.js";
import type { OverviewReport, Waterfall } from "../../api/types.js";
import type { Actions, Invocation } from "../action.js";
import { print } from "../output.js";
import { stopSignal } from "../stopping.js";

async function keepOverview(command: Invocation<unknown, { watch?: boolean }>): Promise<void> {
  const signal = stopSignal();
  const report = await command.ask<OverviewReport>({ signal });
  console.log(overview.command.says(report));
  const isCutShort = signal.aborted && !command.given.watch;
  if (isCutShort) console.error("Stopped. Run it again to go on.");
  if (report.failed > 0 || isCutShort) process.exitCode = 1;
}

async function saveWaterfall(command: Invocation): Promise<void> {
  const { waterfallPng } = await import("../../api/pictures.js");
  await print([await waterfallPng(await command.ask<Waterfall>())], command.given);
}

export const PICTURE_ACTIONS: Actions = [
  [overview, keepOverview],
  [waterfall, saveWaterfall],
];
