/** Commands that record and show provenance. */
import { type Command, InvalidArgumentError } from "commander";
import { invalidInput } from "../../errors.js";
import { counted, printable, quoted } from "../../wording.js";
import { commaList, example, repeated } from "../arguments.js";
import { INDEX_HELP, SELECTORS_HELP, withIndex, withSelection } from "../reading.js";
import { addConditionsCommand } from "./conditions.js";
import { addSetReports } from "./set-reports.js";
import { addTagCommands } from "./tags.js";

interface CreateFlags {
  from?: string[];
  source?: string[];
  baseUri?: string;
  analyser?: string;
  analyserVersion?: string;
  parameters?: unknown;
}

function jsonObject(text: string): object {
  const exactly = (_: string, value: unknown) => {
    if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    throw new InvalidArgumentError("A number is too large to keep exactly. Put it in quotes.");
  };
  try {
    const value: unknown = JSON.parse(text, exactly);
    if (typeof value === "object" && value !== null) return value;
  } catch (error) {
    if (error instanceof InvalidArgumentError) throw error;
  }
  throw new InvalidArgumentError(`Give a JSON object, such as '{"max_lag": 5}'.`);
}

async function runCreate(location: string, name: string, flags: CreateFlags): Promise<void> {
  const { from: inputs = [], source = [], baseUri, analyserVersion: version, parameters } = flags;
  if (flags.analyser === undefined && (version ?? parameters) !== undefined) {
    throw invalidInput("--analyser-version and --parameters describe an analyser. Add --analyser.");
  }
  if (baseUri !== undefined && source.length === 0) {
    throw invalidInput("--base-uri says where the input sources are. Add --source.");
  }
  const analyser =
    flags.analyser === undefined ? undefined : { name: flags.analyser, version, parameters };
  const sources = source.map((sourcePath) => ({ baseUri, sourcePath }));
  const created = await withIndex(
    location,
    (index) => index.createSet({ name, analyser, inputs, sources }),
    // A first set has to exist before the first batch that goes into it.
    { create: inputs.length + sources.length === 0 },
  );
  console.log(`Created the set ${quoted(name)} as version ${created.version}.`);
}

async function runAdd(
  location: string,
  name: string,
  selectors: string[],
  flags: { dryRun?: boolean },
) {
  const { version, sources, patches } = await withSelection(location, selectors, {}, (selection) =>
    selection.addToSet(name, flags),
  );
  if (sources === 0) {
    return console.log(
      `No patch outside the set ${quoted(name)} matches, so there is nothing to add.`,
    );
  }
  const amount = `${counted(sources, "source")} (${counted(patches, "patch")}) to the set ${quoted(name)}`;
  console.log(flags.dryRun ? `Would add ${amount}.` : `Added ${amount} as version ${version}.`);
}

async function runInvalidate(
  location: string,
  name: string,
  flags: { reason?: string; dryRun?: boolean },
): Promise<void> {
  const { version, invalidated } = await withIndex(location, (index) =>
    index.invalidateSet(name, flags),
  );
  if (invalidated.length === 0) return console.log(`The set ${quoted(name)} is invalid already.`);
  const sets = counted(invalidated.length, "set");
  const heading = flags.dryRun
    ? `Would invalidate ${sets}:`
    : `Invalidated ${sets} as version ${version}:`;
  console.log([heading, ...invalidated.map(printable)].join("\n  "));
}

export function addSetCommands(program: Command): void {
  const sets = program
    .command("sets")
    .description("Record what was made from what, and withdraw what proves wrong")
    .addHelpText("after", example("spoolhouse sets list archive --format tree"));

  sets
    .command("create")
    .description("Record a new set, for `sets add`, `append --set` and `update --set` to fill")
    .argument("<index>", INDEX_HELP)
    .argument("<name>", "the new set's name")
    .option("--from <sets>", "the sets that it derives from, as in A,B", commaList)
    .option("--source <path>", "a source that it derives from; may be given again", repeated)
    .option("--base-uri <uri>", "the base_uri of those sources, if they have one")
    .option("--analyser <name>", "the program that makes it")
    .option("--analyser-version <version>", "that program's version")
    .option("--parameters <json>", "that program's settings, as a JSON object", jsonObject)
    .addHelpText(
      "after",
      example(
        "spoolhouse sets create archive raw",
        `spoolhouse sets create archive xcorr --from raw --analyser noisepy --parameters '{"lag": 5}'`,
      ),
    )
    .action(runCreate);

  sets
    .command("add")
    .description("Put each whole source that has a matching patch in a set, with no rescan")
    .argument("<index>", INDEX_HELP)
    .argument("<name>", "the set")
    .argument("<selectors...>", SELECTORS_HELP)
    .option("--dry-run", "say what would be added")
    .addHelpText("after", example("spoolhouse sets add archive raw 'source_path=2024/*'"))
    .action(runAdd);

  addSetReports(sets);

  sets
    .command("invalidate")
    .description("Hide a set, and all that derives from it, from every reader. This is for good.")
    .argument("<index>", INDEX_HELP)
    .argument("<name>", "the set")
    .option("--reason <text>", "why, for the record")
    .option("--dry-run", "list the sets that would become invalid")
    .addHelpText("after", example("spoolhouse sets invalidate archive raw --reason 'clock drift'"))
    .action(runInvalidate);

  addTagCommands(program);
  addConditionsCommand(program);
}
