import type { Command } from "commander";
import { counted, printable } from "../../wording.js";
import { example } from "../arguments.js";
import { INDEX_HELP, type ReadOptions, SELECTORS_HELP, withSelection } from "../reading.js";

type RemoveFlags = Pick<ReadOptions, "includeInvalid"> & { dryRun?: boolean };

async function runRemove(index: string, selectors: string[], flags: RemoveFlags): Promise<void> {
  const { version, sources, patches, unmatchedPatches, firstPaths } = await withSelection(
    index,
    selectors,
    flags,
    (selection) => selection.remove(flags),
  );
  if (sources === 0) return console.log("No patch matches, so there is nothing to remove.");
  const amount = `${counted(sources, "source")} (${counted(patches, "patch")})`;
  if (flags.dryRun) {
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

export function addRemoveCommand(program: Command): void {
  program
    .command("remove")
    .description("Take out of the index each whole source that has a matching patch")
    .argument("<index>", INDEX_HELP)
    .argument("<selectors...>", SELECTORS_HELP)
    .option("--include-invalid", "also match the patches of invalid sets")
    .option("--dry-run", "say what would be removed")
    .addHelpText("after", example("spoolhouse remove archive 'source_path=arm_1/*' --dry-run"))
    .action(runRemove);
}
