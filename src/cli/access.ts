/** The options that say how to reach S3. Every command has them. */
import type { Command } from "commander";
import type { AccessOptions } from "../api/options.js";

/** As given to the command that is running. */
export const access: AccessOptions = {};

export function addAccessOptions(command: Command): void {
  for (const subcommand of command.commands) addAccessOptions(subcommand);
  if (command.commands.length > 0) return;
  command
    .optionsGroup("On S3:")
    .option("--no-sign-request", "send no credentials, for a public bucket")
    .option("--requester-pays", "accept the charges of a requester-pays bucket")
    .hook("preAction", () => {
      const { signRequest, requesterPays } = command.opts();
      Object.assign(access, { anonymous: !signRequest, requesterPays });
    });
}
