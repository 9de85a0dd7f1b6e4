/** Globs and regexes as RE2, which DuckDB runs in linear time. Its own GLOB counts bytes. */
import { invalidInput, messageOf } from "../../errors.js";
import { quoted } from "../../wording.js";

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|-]/g, "\\$&");

const GLOB_TOKEN = /\\(.)|\*+|\?|\[([!^]?)(\]?(?:\\.|[^\]\\]){0,200})\]|./gsu;

function classRegex(characters: string, negated: boolean): string {
  const escaped = characters.replace(/\\(.)|[[\]^]/gsu, (all, letter) =>
    escapeRegex(letter ?? all),
  );
  return `[${negated ? "^" : ""}${escaped}]`;
}

/** The regex, and the text that every match starts with. In a tree, one `*` stops at a dot. */
export function globRegex(pattern: string, tree = false): { regex: string; prefix: string } {
  const subtree = tree && pattern.endsWith(".**");
  let regex = "";
  let prefix = "";
  let literal = true;
  for (const token of (subtree ? pattern.slice(0, -3) : pattern).matchAll(GLOB_TOKEN)) {
    const [all, escaped, negation, characters] = token;
    let wildcard: string | undefined;
    if (all[0] === "*") wildcard = tree && all === "*" ? "[^.]*" : ".*";
    else if (all === "?") wildcard = tree ? "[^.]" : ".";
    else if (characters) wildcard = classRegex(characters, negation !== "");
    regex += wildcard ?? escapeRegex(escaped ?? all);
    literal &&= wildcard === undefined;
    if (literal) prefix += escaped ?? all;
  }
  return { regex: `(?s)^${regex}${subtree ? "(\\..*)?" : ""}$`, prefix };
}

/** JavaScript's `\s` has more characters than RE2's. */
const SPACES = "\\t-\\r\\p{Z}\\x{feff}";

const REGEX_TOKEN =
  /\\u(d[89ab]\w\w)\\u(d[c-f]\w\w)|\\u\{(\w+)\}|\\u(\w{4})|\\.|\(\?<?[=!]|\(\?<\w+>|\[\^?\]|./gisu;

function refuse(source: string, reason: string): Error {
  return invalidInput(`The regex ${quoted(source)} cannot be used: ${reason}.`);
}

/** Keeps JavaScript's meaning where RE2's differs, and refuses what RE2 cannot do. */
export function re2Regex(source: string, flags: string): string {
  try {
    new RegExp(source.replace(/^\(\?[ims]+\)/, ""), flags);
  } catch (error) {
    throw refuse(source, messageOf(error).split(": ").at(-1)!.toLowerCase());
  }
  if (/[myv]/.test(flags)) throw refuse(source, "the flags m, y and v are not supported");
  const dotAll = flags.includes("s") || /^\(\?[im]*s/.test(source);
  let inClass = false;
  const body = source.replace(REGEX_TOKEN, (token, high, low, braced, plain) => {
    if (high) return String.fromCharCode(Number.parseInt(high, 16), Number.parseInt(low, 16));
    if (braced ?? plain) return `\\x{${braced ?? plain}}`;
    if (/^\\[1-9k]/.test(token)) throw refuse(source, "back-references are not supported");
    if (token === "\\s") return inClass ? SPACES : `[${SPACES}]`;
    if (inClass) {
      inClass = !token.endsWith("]") || token[0] === "\\";
      return token[0] === "[" ? `\\${token}` : token;
    }
    if (/^\(\?<?[=!]/.test(token)) throw refuse(source, "lookaround is not supported; try NAME!~");
    inClass = token === "[";
    if (token.startsWith("(?<")) return "(";
    if (token === "\\S") return `[^${SPACES}]`;
    if (token === "[]" || token === "[^]") return `[${token === "[]" ? "^" : ""}\\x00-\\x{10ffff}]`;
    return token === "." && !dotAll ? "[^\\n\\r\\x{2028}\\x{2029}]" : token;
  });
  const modes = flags.replace(/[^is]/g, "");
  return modes ? `(?${modes})${body}` : body;
}
