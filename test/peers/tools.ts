import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";

/** What a program prints, run with `spoolhouse` on its PATH. Rejects, with its errors, if it fails. */
export async function run(
  program: string,
  args: string[],
  { input = "", cwd = scratchFolder() } = {},
): Promise<string> {
  const bin = scratchFolder();
  writeFileSync(join(bin, "spoolhouse"), '#!/bin/sh\nexec node "$CLI" "$@"\n', { mode: 0o755 });
  const env = { ...process.env, CLI, PATH: bin + delimiter + process.env.PATH, TZ: "Asia/Tokyo" };
  const running = promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 28 });
  running.child.stdin!.on("error", () => {}).end(input);
  return (await running).stdout;
}

/** A new file that holds this text. */
export function saved(text: string): string {
  const file = join(scratchFolder(), "script.sql");
  writeFileSync(file, text);
  return file;
}
