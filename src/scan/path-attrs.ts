import { unescape as percentDecode } from "node:querystring";
import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";

/** The attrs that a source takes from its path, if any. */
export type PathAttrs = (path: string, isFolder?: boolean) => Record<string, string> | undefined;

const HIVE_FOLDER = /^([^=]{1,255})=(.+)$/s;
const HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
const PATTERN_TOKEN = /\{([^{}/]+)\}|\*\*\/?|[^*]|\*/gsu;

/** `name=value` folders always count. A deeper one wins, and the pattern wins over them all. */
export function pathAttrsFor(pattern = ""): PathAttrs {
  const { regex, names } = compilePattern(pattern);
  return (path, isFolder) => {
    const attrs = new Map<string, string>();
    for (const folder of path.split("/").slice(0, isFolder ? undefined : -1)) {
      const [, name, value] = HIVE_FOLDER.exec(folder) ?? [];
      if (name && value !== HIVE_NULL) attrs.set(percentDecode(name), percentDecode(value!));
    }
    for (const [position, value] of regex.exec(path)?.slice(1).entries() ?? []) {
      attrs.set(names[position]!, value);
    }
    return attrs.size > 0 ? Object.fromEntries(attrs) : undefined;
  };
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
