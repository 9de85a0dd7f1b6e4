import { lstatSync } from "node:fs";
import { SpoolhouseError } from "../errors.js";
import { locationOf } from "../scan/archive.js";
import { counted } from "../wording.js";
import type { Job } from "./job.js";

/**
 * A disk that is not mounted looks like an empty folder, or a broken link. Dropping its sources
 * would lose their sets.
 */
export function checkEmptiedFolders({ archive, options }: Job, emptied: readonly string[]): void {
  const standing = emptied
    .map((folder) => locationOf(archive, folder))
    .filter((place) => {
      const stats = lstatSync(place, { throwIfNoEntry: false });
      return stats?.isDirectory() || stats?.isSymbolicLink();
    });
  if (standing.length === 0) return;
  const others =
    standing.length > 1 ? ` (like ${counted(standing.length - 1, "other folder")})` : "";
  const finding = `${standing[0]}${others} is there but holds no files, so it may be unmounted.`;
  const advice = "Add --force if its files really have gone.";
  if (!options.dryRun) {
    throw new SpoolhouseError("unavailable", `${finding} No source was changed. ${advice}`);
  }
  const message = `${finding} A real run would stop. ${advice}`;
  options.onWarning?.({ topic: "emptied", path: emptied[0]!, message });
}
