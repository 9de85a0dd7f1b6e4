/** FDSN's lists of codes, in which `*` and `?` are wildcards. */

function wildcardRegex(pattern: string): RegExp {
  const [first, ...rest] = pattern
    .split(/\*+/)
    .map((fragment) => fragment.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", "."));
  const last = rest.pop();
  // Each fragment keeps its first match, as a lookahead never backtracks: `*a*a*a…` stays cheap.
  const middle = rest.map((fragment, i) => `(?=(.*?${fragment}))(?:\\${i + 1})`).join("");
  return new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, "su");
}

/** For a list such as `BH?,H*,--`, where `--` is the blank code. */
export function codeMatcher(list: string): (code: string) => boolean {
  const items = list.split(",").map((item) => item.trim().replace(/^--$/, ""));
  const exact = new Set(items);
  const patterns = items.filter((item) => /[*?]/.test(item)).map(wildcardRegex);
  return (code) => exact.has(code) || patterns.some((pattern) => pattern.test(code));
}
