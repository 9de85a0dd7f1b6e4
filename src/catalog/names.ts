import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";

const LONGEST_NAME = 256;

/** For what users name in the log: sets, tags and append keys. */
export function checkName(what: string, name: string): void {
  const fits = typeof name === "string" && name.length > 0 && name.length <= LONGEST_NAME;
  if (fits && name.isWellFormed() && !/\p{Cc}/u.test(name)) return;
  throw invalidInput(
    `${quoted(String(name))} cannot be ${what}: ` +
      `use 1 to ${LONGEST_NAME} characters, and no control characters.`,
  );
}
