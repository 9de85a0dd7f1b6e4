import type { Command } from "commander";

export function addAppendCommand(_program: Command): void {}
