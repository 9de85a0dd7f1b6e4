import type { Command } from "commander";

export function addStatsCommand(_program: Command): void {}
