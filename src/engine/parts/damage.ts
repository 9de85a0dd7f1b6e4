import { createHash } from "node:crypto";
import type { PartEntry } from "../../encode/summary.js";
import { SpoolhouseError } from "../../errors.js";

export function damagedPart(path: string, fault: string): SpoolhouseError {
  const advice = "`spoolhouse verify` lists all damage, and says how to repair it.";
  return new SpoolhouseError("damaged", `A part cannot be read: ${path} ${fault}. ${advice}`);
}

export function checkWhole(path: string, bytes: Uint8Array, { sha256 }: PartEntry): void {
  if (createHash("sha256").update(bytes).digest("hex") === sha256) return;
  throw damagedPart(path, "does not match its checksum");
}
