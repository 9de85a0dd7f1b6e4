import { allOf, anyOf, not, oneOf, type Predicate, within } from "../../engine/predicate.js";
import { sqlText } from "../../engine/sql.js";
import { compareText } from "../../model/text-order.js";
import { BACKWARDS, type Match, Mismatch, overlap } from "./match.js";
import type { SelectorTarget } from "./names.js";
import { parseMeasure } from "./numbers.js";
import { escapeRegex, globRegex, re2Regex } from "./patterns.js";
import type { Operand, Term } from "./selector.js";

const regexMatch = (key: string, regex: string): Predicate => ({
  op: "sql",
  key,
  sql: (column) => `regexp_matches(${column(key)}, ${sqlText(regex)})`,
  isPlain: true,
});

/** A text that sorts after all that start with the prefix, if an obvious one does. */
function pastPrefix(prefix: string): string | undefined {
  const last = prefix.charCodeAt(prefix.length - 1);
  return last < 0xd7ff ? prefix.slice(0, -1) + String.fromCharCode(last + 1) : undefined;
}

function globMatch({ low, high }: SelectorTarget, pattern: string): Predicate {
  const { regex, prefix } = globRegex(pattern, low === "condition");
  const past = pastPrefix(prefix);
  const isOnlyPrefix = past !== undefined && regex === `(?s)^${escapeRegex(prefix)}.*$`;
  // Only a range lets parts be pruned, so it is there even where the regex implies it.
  const matchOf = (key: string): Predicate =>
    allOf([
      prefix === "" || within(key, prefix, past),
      isOnlyPrefix ? not(oneOf(key, [past])) : regexMatch(key, regex),
    ]);
  return anyOf([...new Set([low, high])].map(matchOf));
}

/** Text that is a numeral compares as a number, so that `shot=3..12` finds `shot=007/`. */
function numeralMatch(
  { low, high }: SelectorTarget,
  ends: (Operand | undefined)[],
): Match | undefined {
  const measures = ends.map((end) => end && (parseMeasure(end.text) ?? null));
  if (measures.some((measure) => measure === null || measure?.units)) return undefined;
  const [min = -Infinity, max = Infinity] = measures.map((measure) => measure?.value);
  if (min > max) return BACKWARDS;
  const test = (key: string, range: string): Predicate => ({
    op: "sql",
    key,
    sql: (column) => `TRY_CAST(${column(key)} AS DOUBLE) BETWEEN ${range}`,
  });
  return allOf([test(high, `'${min}' AND 'inf'`), test(low, `'-inf' AND '${max}'`)]);
}

function rangeMatch(
  target: SelectorTarget,
  min: Operand | undefined,
  max: Operand | undefined,
): Match {
  const typed = min?.typed ?? max?.typed;
  const numerals = (min ?? max) && numeralMatch(target, [min, max]);
  // Attrs from paths are always stored as text, so numbers must match them too.
  if (numerals !== undefined && (!typed || target.role.scope === "path")) return numerals;
  if (typed) return new Mismatch("it holds text");
  if (min && max && compareText(min.text, max.text) > 0) return BACKWARDS;
  return overlap(target, min?.text, max?.text);
}

export function matchText(target: SelectorTarget, term: Term): Match {
  switch (term.type) {
    case "glob":
      return globMatch(target, term.pattern);
    case "regex": {
      const regex = re2Regex(term.source, term.flags);
      return anyOf([...new Set([target.low, target.high])].map((key) => regexMatch(key, regex)));
    }
    case "range":
      return rangeMatch(target, term.min, term.max);
    case "pair":
      return anyOf(term.terms.map((each) => matchText(target, each) as Predicate));
    case "value":
      if (term.value.typed) return rangeMatch(target, term.value, term.value);
      if (target.low === target.high) return oneOf(target.low, [term.value.text]);
      return overlap(target, term.value.text, term.value.text);
  }
}

/**
 * `dims=time,distance` must equal the whole list, item for item. For `correction_ids`, any one item
 * may match.
 */
export function matchList({ low: key }: SelectorTarget, terms: readonly Term[]): Match {
  const quote = key === "shape" ? "" : '"';
  const items = terms.flatMap((term) => (term.type === "pair" ? term.terms : [term]));
  const patterns = items.map((item) => {
    if (item.type === "glob") return globRegex(item.pattern).regex.slice("(?s)^".length, -1);
    return item.type === "value" ? escapeRegex(JSON.stringify(item.value.text).slice(1, -1)) : null;
  });
  if (patterns.includes(null)) return new Mismatch("it is a list, such as time,distance or *,time");
  if (key === "correction_ids") return regexMatch(key, `[\\[,](${patterns.join("|")})[,\\]]`);
  return regexMatch(key, `^\\[${quote}${patterns.join(`${quote},${quote}`)}${quote}\\]$`);
}
