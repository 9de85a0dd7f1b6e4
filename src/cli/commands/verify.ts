import type { Command } from "commander";
import type { DroppedFile, VerifyResult } from "../../api/types.js";
import { invalidInput, SpoolhouseError } from "../../errors.js";
import { counted, printable } from "../../wording.js";
import { access } from "../access.js";
import { example } from "../arguments.js";
import { withProgress } from "../progress.js";
import { INDEX_HELP } from "../reading.js";

const REMEDIES =
  "A damaged checkpoint or ledger may be deleted, and vacuum ends the need for a part that only " +
  "earlier snapshots list. Restore anything else from a backup, or build a new index.";

function printDamage(damage: VerifyResult["damage"]): void {
  for (const { file, fault } of damage) console.log(printable(`${file} ${fault}`));
}

const checking = (report: (text: string) => void) => ({
  ...access,
  onProgress: (done: number, all: number) => report(`Checked ${done} of ${counted(all, "part")}`),
});

async function runVerify(location: string): Promise<void> {
  const { verifyIndex } = await import("../../api/verify.js");
  const { version, parts, rows, damage } = await withProgress((report) =>
    verifyIndex(location, checking(report)),
  );
  printDamage(damage);
  const checked = `${counted(version + 1, "commit")} and ${counted(parts, "part")}`;
  if (damage.length === 0) return console.log(`No damage in ${checked} (${counted(rows, "row")}).`);
  throw new SpoolhouseError(
    "damaged",
    `Found ${counted(damage.length, "damaged object")} after checking ${checked}. With no backup, ` +
      `\`verify --repair\` drops damaged parts so that \`update\` scans their sources again. ${REMEDIES}`,
  );
}

function onPlan(dropped: DroppedFile[]): void {
  for (const { file, rows, firstPath, lastPath, losses } of dropped) {
    const paths = firstPath === lastPath ? `of ${firstPath}` : `from ${firstPath} to ${lastPath}`;
    console.log(printable(`${file} is damaged. It held ${counted(rows, "row")}, ${paths}.`));
    for (const loss of losses) console.log(`  Cannot be recovered by a scan: ${printable(loss)}`);
  }
  if (dropped.length > 0)
    console.log("Earlier snapshots that list a damaged file stay unreadable.");
}

async function runRepair(location: string, dryRun?: boolean): Promise<void> {
  const { repairIndex } = await import("../../api/verify.js");
  const { version, dropped, damage } = await withProgress((report) =>
    repairIndex(location, { ...checking(report), dryRun, onPlan }),
  );
  const files = counted(dropped.length, "file");
  if (dropped.length + damage.length === 0)
    console.log("No damage, so there is nothing to repair.");
  else if (dryRun) console.log(`Would drop ${files}.`);
  else if (dropped.length > 0) {
    console.log(
      `Dropped ${files} as version ${version}. Now run \`spoolhouse update\` on the archive.`,
    );
  }
  printDamage(damage);
  if (damage.length === 0) return;
  throw new SpoolhouseError(
    "damaged",
    `A repair cannot mend ${counted(damage.length, "damaged object")}. ${REMEDIES}`,
  );
}

export function addVerifyCommand(program: Command): void {
  program
    .command("verify")
    .description("Check the log and every retained part, and name what is damaged")
    .argument("<index>", INDEX_HELP)
    .option("--repair", "drop damaged parts, so that `update` scans their sources again")
    .option("--dry-run", "say what --repair would drop, and what would be lost")
    .addHelpText(
      "after",
      example("spoolhouse verify archive", "spoolhouse verify archive --repair"),
    )
    .action((location: string, { repair, dryRun }: { repair?: boolean; dryRun?: boolean }) => {
      if (dryRun && !repair) throw invalidInput("--dry-run goes with --repair.");
      return repair ? runRepair(location, dryRun) : runVerify(location);
    });
}
