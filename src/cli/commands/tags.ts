import type { Command } from "commander";
import { quoted } from "../../wording.js";
import { example } from "../arguments.js";
import { withOutputOptions } from "../output.js";
import { INDEX_HELP, printsIndexTable, withIndex } from "../reading.js";

export function addTagCommands(program: Command): void {
  const tags = program
    .command("tags")
    .description("Name snapshots, and keep them from vacuum")
    .addHelpText("after", example("spoolhouse tags create archive paper-2025"));

  tags
    .command("create")
    .description("Name the latest snapshot, so that --as-of can always read it")
    .argument("<index>", INDEX_HELP)
    .argument("<name>", "the new tag")
    .option("--as-of <when>", "name the snapshot at this version, time or tag instead")
    .addHelpText("after", example("spoolhouse tags create archive paper-2025 --as-of 412"))
    .action(async (location: string, name: string, { asOf }: { asOf?: string }) => {
      const { version } = await withIndex(location, (index) => index.createTag(name, { asOf }));
      console.log(`The tag ${quoted(name)} names version ${version}.`);
    });

  withOutputOptions(tags.command("list"))
    .description("List the tags, each with the version and time of its snapshot")
    .argument("<index>", INDEX_HELP)
    .addHelpText("after", example("spoolhouse tags list archive"))
    .action(printsIndexTable((index) => index.tables.tags()));

  tags
    .command("delete")
    .description("Delete a tag, so that vacuum may remove its snapshot")
    .argument("<index>", INDEX_HELP)
    .argument("<name>", "the tag")
    .addHelpText("after", example("spoolhouse tags delete archive draft"))
    .action(async (location: string, name: string) => {
      await withIndex(location, (index) => index.deleteTag(name));
      console.log(`Deleted the tag ${quoted(name)}.`);
    });
}
