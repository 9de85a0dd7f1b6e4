/** Writes a selector as it would be typed at a shell, so that it can be kept and read again. */
import { invalidInput } from "../../errors.js";
import { formatTime } from "../../model/time.js";
import type { SelectorTarget } from "./names.js";
import { PATH_NAMES } from "./parse.js";
import type { Operand, Selector, Term } from "./selector.js";
import { parseFromNow } from "./times.js";

const escaped = (text: string): string => text.replace(/[\\,*?[]|\.(?=\.)|^\s|\s$/g, "\\$&");

/** Replaces `now` with the present time, since a stored selector must always mean the same. */
export function spellSelector(
  { name, negated, terms }: Selector,
  targets: readonly SelectorTarget[],
  nowNs: bigint,
): string {
  const holds = (type: string) => targets.some((target) => target.type === type);
  const unspellable = (what: string) =>
    invalidInput(`${name}: ${what} cannot be kept as a selector. Use a glob, or one regex.`);

  function operand({ text, typed }: Operand): string {
    if (typed === "bigint" && holds("time")) return formatTime(BigInt(text));
    if (typed === "bigint" && holds("duration")) return `${text}ns`;
    const time = holds("time") ? parseFromNow(text, nowNs) : undefined;
    return time === undefined ? escaped(text) : formatTime(time);
  }
  function range(min: Operand | undefined, max: Operand | undefined): string {
    if (PATH_NAMES.includes(name)) throw unspellable("a range of paths");
    const end = (given: Operand | undefined) =>
      given ? operand(given).replace(/^\.|(?<!\\)\.$/g, "\\.") : "";
    return `${end(min)}..${end(max)}`;
  }
  function spell(term: Term): string {
    switch (term.type) {
      case "regex":
        throw unspellable("a regex among other values");
      case "glob":
        return term.pattern.replace(/\\.|,|\.(?=\.)|^\s|\s$/gs, (at) => (at[1] ? at : `\\${at}`));
      case "range":
        return range(term.min, term.max);
      case "pair":
        return holds("str") || holds("json") ? term.terms.map(spell).join(",") : spell(term.range);
      case "value":
        // Only a range compares text from a path as a number.
        if (term.value.typed && targets.some(({ role }) => role.scope === "path")) {
          return range(term.value, term.value);
        }
        return operand(term.value);
    }
  }

  const stem = name.replace(/[\\=~!<>]|^\s|\s$/g, "\\$&") + (negated ? "!" : "");
  const [first, second] = terms;
  if (!first) throw unspellable("an empty list");
  if (first.type !== "regex" || second)
    return `${stem}=${terms.map(spell).join(",").replace(/^=/, "\\=")}`;
  const modes = first.flags.replace(/[^is]/g, "");
  return `${stem}~${modes && `(?${modes})`}${first.source}`;
}
