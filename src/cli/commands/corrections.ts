/** `correct`, and `corrections list` and `revert`. */
import { type Command, InvalidArgumentError } from "commander";
import type { CorrectedValue, RevertResult } from "../../api/types.js";
import { ATTR_TYPES } from "../../model/keys.js";
import type { AttrKind } from "../../model/record.js";
import { counted, printable } from "../../wording.js";
import { commaList, example, wholeNumber } from "../arguments.js";
import { warn, withOutputOptions } from "../output.js";
import { withProgress } from "../progress.js";
import {
  INDEX_HELP,
  printsIndexTable,
  SELECTORS_HELP,
  withIndex,
  withSelection,
} from "../reading.js";

type Assignments = [name: string, value: string][];

interface CorrectFlags {
  reason: string;
  attr?: Assignments;
  drop?: string[];
  shift?: Assignments;
  scale?: Assignments;
  withdraw?: boolean;
  dryRun?: boolean;
}

/** `NAME=VALUE`, which may be given again for other names. */
function assignment(text: string, earlier: Assignments = []): Assignments {
  const [, name, value] = /^\s*(.+?)\s*=\s*(.*)$/s.exec(text) ?? [];
  if (name === undefined)
    throw new InvalidArgumentError("Give a name and a value, as in NAME=VALUE.");
  if (earlier.some(([other]) => other === name)) {
    throw new InvalidArgumentError("That name is given twice.");
  }
  return [...earlier, [name, value!]];
}

/** The name may end in a kind, as in `shot:str`. */
function attrEntry([given, text]: Assignments[number]): [string, CorrectedValue] {
  const [, name, kind = ""] = /^(.+):(\w+)$/s.exec(given) ?? [];
  return Object.hasOwn(ATTR_TYPES, kind)
    ? [name!, { text, kind: kind as AttrKind }]
    : [given, { text }];
}

const withPartCount = <T>(
  work: (onProgress: (done: number, parts: number) => void) => Promise<T>,
) =>
  withProgress((report) =>
    work((done, parts) => report(`Rewriting: ${done} of ${counted(parts, "part")}`)),
  );

async function printOutcome(heading: string, { examples, patches, staleSets }: RevertResult) {
  const { describeChange } = await import("../../api/corrections.js");
  const lines = examples.flatMap(describeChange).map((line) => `  ${printable(line)}`);
  if (patches > examples.length) lines.push(`  and ${counted(patches - examples.length, "other")}`);
  if (staleSets.length > 0) lines.push(`Now stale: ${printable(staleSets.join(", "))}.`);
  console.log([heading, ...lines].join("\n"));
}

async function runCorrect(index: string, selectors: string[], flags: CorrectFlags): Promise<void> {
  const { reason, drop, withdraw, dryRun } = flags;
  const options = {
    ...{ reason, drop, withdraw, dryRun },
    attrs: Object.fromEntries((flags.attr ?? []).map(attrEntry)),
    shift: Object.fromEntries(flags.shift ?? []),
    scale: Object.fromEntries(flags.scale ?? []),
  };
  const result = await withSelection(index, selectors, {}, (selection) =>
    withPartCount((onProgress) => selection.correct({ ...options, onProgress })),
  );
  const { id, version, patches, cutPatches } = result;
  if (result.skipped) return console.log(`Nothing was changed: that is correction ${id} already.`);
  const amount = counted(patches, "patch");
  await printOutcome(
    dryRun
      ? `Would ${withdraw ? "withdraw" : "change"} ${amount}.`
      : `Correction ${id} ${withdraw ? "withdrew" : "changed"} ${amount}, as version ${version}.`,
    result,
  );
  if (patches === 0)
    warn("It changes no patch that is indexed now, but it holds for those to come.");
  if (cutPatches > 0) {
    warn(
      `The range cuts through ${counted(cutPatches, "patch")}. A correction takes each patch whole.`,
    );
  }
}

async function runRevert(
  location: string,
  id: number,
  flags: { reason?: string; dryRun?: boolean },
) {
  const result = await withIndex(location, (index) =>
    withPartCount((onProgress) => index.revertCorrection(id, { ...flags, onProgress })),
  );
  if (result.skipped) return console.log(`Correction ${id} is reverted already.`);
  const amount = counted(result.patches, "patch");
  await printOutcome(
    flags.dryRun
      ? `Would change ${amount}.`
      : `Reverted correction ${id}, which changed ${amount}, as version ${result.version}.`,
    result,
  );
}

export function addCorrectionCommands(program: Command): void {
  program
    .command("correct")
    .description(
      "Mend what the files got wrong, now and in every later scan, without touching them",
    )
    .argument("<index>", INDEX_HELP)
    .argument("<selectors...>", SELECTORS_HELP)
    .requiredOption("--reason <text>", "why, for the record")
    .option("--attr <name=value>", "set an attr, as in gauge_length=8m or shot:str=7", assignment)
    .option("--drop <name>", "take an attr away", commaList)
    .option("--shift <coord=amount>", "add to a coord, as in time=-18s", assignment)
    .option("--scale <coord=factor>", "multiply a coord, before any shift", assignment)
    .option("--withdraw", "hide the patches from every reader")
    .option("--dry-run", "say what would change")
    .addHelpText(
      "after",
      example(
        "spoolhouse correct archive time=2024-03-01..2024-03-03 --shift time=-18s --reason 'GPS time'",
        "spoolhouse correct archive 'source_path=north/*' --attr station=N1 --reason 'Field log'",
      ),
    )
    .action(runCorrect);

  const corrections = program
    .command("corrections")
    .description("List corrections, and take one back")
    .addHelpText("after", example("spoolhouse corrections list archive"));

  withOutputOptions(corrections.command("list"))
    .description("List the corrections, in the order in which they apply")
    .argument("<index>", INDEX_HELP)
    .option("--as-of <when>", "as at this version, time or tag")
    .addHelpText("after", example("spoolhouse corrections list archive --format csv"))
    .action(printsIndexTable((index, { asOf }) => index.tables.corrections({ asOf })));

  corrections
    .command("revert")
    .description("Leave every patch as it would have been without a correction")
    .argument("<index>", INDEX_HELP)
    .argument("<id>", "the correction's id", wholeNumber)
    .option("--reason <text>", "why, for the record")
    .option("--dry-run", "say what would change")
    .addHelpText("after", example("spoolhouse corrections revert archive 2"))
    .action(runRevert);
}
