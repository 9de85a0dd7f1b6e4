/** What the page shows, as a command and as Python. */
import { maxAgeOf, type Scope, selectorsInWindow, type Tab } from "./view.js";

export const VERBS = ["select", "sessions", "gaps", "coverage"] as const;

/** These are about the line whose waterfall is shown. */
export const PICTURE_VERBS = ["samples", "waterfall"] as const;

export type Verb = (typeof VERBS | typeof PICTURE_VERBS)[number];

export const isOfPicture = (verb: string): boolean => PICTURE_VERBS.some((each) => each === verb);

/** The tabs that are about the whole index, with their commands. Python's methods have their names. */
const INDEX_COMMANDS: Partial<Record<Tab, string>> = {
  sets: "sets list",
  corrections: "corrections list",
  failures: "failures",
};

function questionOf({ view, pin, isLatest }: Scope, chosen: Verb) {
  const verb = view.tab === "patches" ? chosen : view.tab;
  const joinsPatches = view.tab === "patches" && chosen !== "select" && !isOfPicture(chosen);
  return {
    verb,
    // Status is about now, wherever the timeline is zoomed.
    selectors: view.tab === "status" ? view.selectors : selectorsInWindow(view),
    asOf: view.asOf === undefined && (isLatest || view.tab === "status") ? undefined : pin.version,
    includeInvalid: view.includeInvalid,
    maxGap: joinsPatches ? view.maxGap : undefined,
    maxAge: view.tab === "status" ? maxAgeOf(view) : undefined,
  };
}

/** For any POSIX shell. zsh expands a leading `=`. */
const shellWord = (word: string): string =>
  /^(?!=)[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export function commandFor(scope: Scope, chosen: Verb, index: string): string {
  const { verb, selectors, asOf, includeInvalid, maxGap, maxAge } = questionOf(scope, chosen);
  const ofIndex = INDEX_COMMANDS[scope.view.tab];
  const operands = [index, ...(ofIndex ? [] : selectors)];
  const options = [
    ...(asOf === undefined ? [] : ["--as-of", String(asOf)]),
    ...(includeInvalid && !ofIndex ? ["--include-invalid"] : []),
    ...(maxGap ? ["--max-gap", maxGap] : []),
    ...(maxAge ? ["--max-age", maxAge] : []),
    ...(verb === "failures" ? ["--unknown"] : []),
    ...(verb === "waterfall" ? ["-o", "waterfall.png"] : []),
  ];
  const looksLikeOption = operands.some((operand) => operand.startsWith("-"));
  const words = looksLikeOption ? [...options, "--", ...operands] : [...operands, ...options];
  // No command prints samples. `chunk` says where they lie.
  return `spoolhouse ${ofIndex ?? (verb === "samples" ? "chunk" : verb)} ${words.map(shellWord).join(" ")}`;
}

/** Python reads a string in JSON's spelling as the same text. */
const literal = (text: string): string => JSON.stringify(text);

const call = (method: string, ...args: (string | false | undefined)[]): string =>
  `.${method}(${args.filter(Boolean).join(", ")})`;

const PICTURE_CALLS: Record<string, string> = {
  samples: '.to_xarray(fill=float("nan"))',
  waterfall: ".waterfall().plot()",
};

/** `units` are those of the picture. */
export function pythonFor(scope: Scope, chosen: Verb, index: string, units?: string): string {
  const { verb, selectors, asOf, includeInvalid, maxGap, maxAge } = questionOf(scope, chosen);
  const calls = INDEX_COMMANDS[scope.view.tab]
    ? [call(verb, verb === "failures" && "unknown=True", asOf !== undefined && `as_of=${asOf}`)]
    : [
        call("select", ...selectors.map(literal)),
        asOf !== undefined && call("as_of", String(asOf)),
        includeInvalid && call("include_invalid"),
        verb === "samples" && units && call("in_units", literal(units)),
        PICTURE_CALLS[verb] ??
          call(
            verb === "select" ? "to_pandas" : verb,
            maxGap && `max_gap=${literal(maxGap)}`,
            maxAge && `max_age=${literal(maxAge)}`,
          ),
      ];
  return `import spoolhouse as sh; sh.open(${literal(index)})${calls.filter(Boolean).join("")}`;
}
