import type { Command } from "commander";

export function addSetCommands(_program: Command): void {}
