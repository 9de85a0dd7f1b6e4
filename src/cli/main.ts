#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, SpoolhouseError } from "../errors.js";
import { fitAddressSpace } from "../host/address-space.js";
import { createProgram } from "./program.js";
import { handleSignals } from "./stopping.js";

// `spoolhouse select … | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") console.error(`spoolhouse: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(process.env.SPOOLHOUSE_DEBUG ? error : `spoolhouse: ${messageOf(error)}`);
    process.exitCode = error instanceof SpoolhouseError && error.code === "invalid-input" ? 2 : 1;
  }
}

async function main(): Promise<void> {
  await fitAddressSpace();
  handleSignals();
  const word = process.argv[2];
  if (word === "append" || word === "compact") {
    // By default V8 spends longer on optimising parquet-wasm's lukewarm functions than that saves.
    (await import("node:v8")).setFlagsFromString("--wasm-tiering-budget=30000000");
  }
  await createProgram(word).parseAsync();
}

// With an `await` out here, the bundler would leave a small file for every dynamic import.
let hasEnded = false;
main()
  .catch(fail)
  .finally(() => {
    hasEnded = true;
  });
// Work that can never finish must not look like success.
process.once("beforeExit", () => {
  if (!hasEnded) process.exitCode = 1;
});
