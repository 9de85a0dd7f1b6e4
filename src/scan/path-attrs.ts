import { unescape as percentDecode } from "node:querystring";
import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";

/** The attrs that a source takes from its path, if any. */
export type PathAttrs = (path: string, isFolder?: boolean) => Record<string, string> | undefined;

const PAIR = /^([^=]{1,255})=(.+)$/s;
/**
 * Splitting at this leaves no pair in `__HIVE_DEFAULT_PARTITION__`, which is Hive's word for no
 * value.
 */
const PAIR_SEPARATOR = "__";
/** It starts with a letter, so that `depth=1.5` keeps its decimals. */
const EXTENSION = /\.[a-z][a-z\d]*$/i;
const PATTERN_TOKEN = /\{([^{}/]+)\}|\*\*\/?|[^*]|\*/gsu;

/**
 * `name=value` pairs always count, in the names of folders and of the file, as in DASCore. A later
 * one wins, and the pattern wins over them all.
 */
export function pathAttrsFor(pattern = ""): PathAttrs {
  const patternAttrs = patternAttrsFor(pattern);
  return (path, isFolder) => {
    const attrs = pairsIn(isFolder ? path : path.replace(EXTENSION, ""));
    for (const [name, value] of patternAttrs(path)) attrs.set(name, value);
    return attrs.size > 0 ? Object.fromEntries(attrs) : undefined;
  };
}

/** Only what the pattern itself takes from a path. */
export function patternAttrsFor(pattern: string): (path: string) => [string, string][] {
  const { regex, names } = compilePattern(pattern);
  return (path) => (regex.exec(path)?.slice(1) ?? []).map((value, at) => [names[at]!, value]);
}

function pairsIn(path: string): Map<string, string> {
  const pairs = new Map<string, string>();
  if (!path.includes("=")) return pairs;
  for (const text of path.split("/").flatMap((name) => name.split(PAIR_SEPARATOR))) {
    const [, name, value] = PAIR.exec(text) ?? [];
    if (name) pairs.set(percentDecode(name), percentDecode(value!));
  }
  return pairs;
}

/** The pattern must match whole folder and file names, from the start of the path. */
function compilePattern(pattern: string): { regex: RegExp; names: string[] } {
  const refuse = (fault: string) =>
    invalidInput(
      `The path pattern ${quoted(pattern)} ${fault}. Write one such as "arm_{arm}/{year}".`,
    );
  const names: string[] = [];
  const source = pattern.replace(/\/$/, "").replace(PATTERN_TOKEN, (token, name?: string) => {
    if (name !== undefined) {
      if (names.includes(name)) throw refuse(`names ${quoted(name)} twice`);
      names.push(name);
      return "([^/]+?)";
    }
    if (token === "{" || token === "}") throw refuse("has a brace with no name or no partner");
    if (token === "**/") return "(?:[^/]+/)*?";
    if (token === "**") return ".*";
    return token === "*" ? "[^/]*" : `\\u{${token.codePointAt(0)!.toString(16)}}`;
  });
  if (pattern && names.length === 0) throw refuse("names no attr");
  return { regex: new RegExp(`^${source}(?:/|$)`, "su"), names };
}
