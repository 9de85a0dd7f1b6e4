import type { Index } from "../../api/index.js";
import { compact, remove, repairIndex, verifyIndex } from "../../api/questions/upkeep.js";
import type { CompactOptions, DroppedFile, RemoveResult, VerifyResult } from "../../api/types.js";
import type { RepairResult } from "../../api/verify.js";
import { invalidInput, SpoolhouseError } from "../../errors.js";
import { counted, printable } from "../../wording.js";
import type { Actions, Invocation } from "../action.js";
import { stopSignal } from "../stopping.js";

async function runCompact(command: Invocation<Index, CompactOptions & { every?: bigint }>) {
  const { every, ...options } = command.given;
  if (every === undefined) return command.answer();
  let isFirst = true;
  await command.target.compactEvery(every, {
    ...options,
    signal: stopSignal(),
    onError: (error) => console.error(`spoolhouse: ${error.message}`),
    onResult(result) {
      if (isFirst || result.partsRemoved > 0) console.log(compact.command.says(result, {}));
      isFirst = false;
    },
  });
}

const REMEDIES =
  "A damaged checkpoint or ledger may be deleted, and vacuum ends the need for a part that only " +
  "earlier snapshots list. Restore anything else from a backup, or build a new index.";

function printDamage(damage: VerifyResult["damage"]): void {
  for (const { file, fault } of damage) console.log(printable(`${file} ${fault}`));
}

type Verifying = Invocation<undefined, { repair?: boolean; dryRun?: boolean; force?: boolean }>;

async function runVerify(command: Verifying): Promise<void> {
  if (command.given.repair) return runRepair(command);
  if (command.given.dryRun) throw invalidInput("--dry-run goes with --repair.");
  if (command.given.force) throw invalidInput("--force goes with --repair.");
  const { version, parts, rows, damage } = await command.ask<VerifyResult>();
  printDamage(damage);
  const checked = `${counted(version + 1, "commit")} and ${counted(parts, "part")}`;
  if (damage.length === 0) return console.log(`No damage in ${checked} (${counted(rows, "row")}).`);
  throw new SpoolhouseError(
    "damaged",
    `Found ${counted(damage.length, "damaged object")} after checking ${checked}. With no backup, ` +
      `\`verify --repair\` drops damaged parts so that \`update\` scans their sources again. ${REMEDIES}`,
  );
}

function beforeDropping(dropped: DroppedFile[]): void {
  for (const { file, rows, firstPath, lastPath, losses } of dropped) {
    const paths = firstPath === lastPath ? `of ${firstPath}` : `from ${firstPath} to ${lastPath}`;
    console.log(printable(`${file} is damaged. It held ${counted(rows, "row")}, ${paths}.`));
    for (const loss of losses) console.log(`  Cannot be recovered by a scan: ${printable(loss)}`);
  }
  if (dropped.length > 0)
    console.log("Earlier snapshots that list a damaged file stay unreadable.");
}

async function runRepair(command: Verifying): Promise<void> {
  const { version, dropped, damage } = await command.ask<RepairResult>(
    { beforeDropping },
    repairIndex,
  );
  const files = counted(dropped.length, "file");
  if (dropped.length + damage.length === 0)
    console.log("No damage, so there is nothing to repair.");
  else if (command.given.dryRun) console.log(`Would drop ${files}.`);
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

async function runRemove(command: Invocation<unknown, { dryRun?: boolean }>): Promise<void> {
  const { version, sources, patches, unmatchedPatches, firstPaths } =
    await command.ask<RemoveResult>();
  if (sources === 0) return console.log("No patch matches, so there is nothing to remove.");
  const amount = `${counted(sources, "source")} (${counted(patches, "patch")})`;
  if (command.given.dryRun) {
    console.log(`Would remove ${amount}:`);
    for (const path of firstPaths) console.log(`  ${printable(path)}`);
    if (sources > firstPaths.length) console.log(`  and ${sources - firstPaths.length} more`);
  } else console.log(`Removed ${amount} as version ${version}.`);
  if (unmatchedPatches > 0) {
    const unmatched = counted(unmatchedPatches, "unmatched patch");
    console.error(`That includes ${unmatched}, because a source is removed whole.`);
  }
  console.error("Data files are not deleted: `update` will index again any that still exist.");
}

export const UPKEEP_ACTIONS: Actions = [
  [compact, runCompact],
  [verifyIndex, runVerify],
  [remove, runRemove],
];
