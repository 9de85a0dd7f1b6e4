/** Times that count from the present, such as `now-1h`. */
import { invalidInput } from "../../errors.js";
import { parseDuration } from "../../model/time.js";
import type { Names } from "./names.js";
import type { Operand, Selector, Term } from "./selector.js";

const FROM_NOW = /^now(?: *([+-]) *([\d.].*))?$/i;

/** Undefined for any other text. */
export function parseFromNow(text: string, now: bigint): bigint | undefined {
  const match = FROM_NOW.exec(text);
  if (!match) return undefined;
  const offset = match[1] ? parseDuration(`${match[1]}${match[2]}`) : 0n;
  return offset === undefined ? undefined : now + offset;
}

function operandsOf(term: Term): Operand[] {
  if (term.type === "pair") return operandsOf(term.range);
  if (term.type === "value") return [term.value];
  return term.type === "range" ? [term.min, term.max].filter((end) => end !== undefined) : [];
}

/** Such a selector may match other patches each time, so its answer cannot be kept. */
export const mentionsNow = ({ terms }: Selector): boolean =>
  terms.flatMap(operandsOf).some(({ text }) => FROM_NOW.test(text));

/**
 * A negative duration selects relative times. If the index has none, the user probably meant a time
 * ago, so say so.
 */
export function checkTimeKind({ name, terms }: Selector, { roles }: Names): void {
  const named = roles.get(name.replace(/^coord\./, "")) ?? [];
  const isDated =
    named.length > 0 && named.every((role) => role.scope === "coord" && role.kind === "time");
  const duration = terms
    .flatMap(operandsOf)
    .find(({ text }) => text.length < 100 && parseDuration(text)! < 0n);
  if (!isDated || !duration) return;
  const length = duration.text.replace("-", "");
  throw invalidInput(
    `${name}: ${duration.text} is a relative time, and the index has none. ` +
      `For the last ${length}, write ${name}=now-${length}..`,
  );
}
