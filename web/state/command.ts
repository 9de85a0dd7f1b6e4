/** The command line that asks what the page shows. */
import { selectorsInWindow, type View } from "./view.js";

export const VERBS = ["select", "sessions", "gaps", "coverage"] as const;

export type Verb = (typeof VERBS)[number] | "sets list";

/** For any POSIX shell. zsh expands a leading `=`. */
const shellWord = (word: string): string =>
  /^(?!=)[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export function commandFor(verb: Verb, index: string, view: View): string {
  const selects = verb !== "sets list";
  const operands = [index, ...(selects ? selectorsInWindow(view) : [])];
  const options = [
    ...(view.asOf === undefined ? [] : ["--as-of", view.asOf]),
    ...(selects && view.includeInvalid ? ["--include-invalid"] : []),
    ...(selects && verb !== "select" && view.maxGap ? ["--max-gap", view.maxGap] : []),
  ];
  const looksLikeOption = operands.some((operand) => operand.startsWith("-"));
  const words = looksLikeOption ? [...options, "--", ...operands] : [...operands, ...options];
  return `spoolhouse ${verb} ${words.map(shellWord).join(" ")}`;
}
