/** Checks what a user asks for, and makes it a rule that will always mean the same. */
import type { Rule } from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import { formatDuration } from "../model/time.js";
import { isSessionField } from "../read/pin-query.js";
import { compileSelectors } from "../read/selectors/compile.js";
import {
  everyReading,
  isPlaceField,
  type Names,
  namesIn,
  resolveName,
  SELECTABLE_FIELDS,
} from "../read/selectors/names.js";
import { parseMeasure } from "../read/selectors/numbers.js";
import type { Selector } from "../read/selectors/selector.js";
import { spellSelector } from "../read/selectors/spell.js";
import { checkTimeKind } from "../read/selectors/times.js";
import { counted, quoted } from "../wording.js";
import { attrsToSet, type CorrectedValue } from "./attr-values.js";

export interface Changes {
  /** Attrs to set. */
  attrs?: Readonly<Record<string, CorrectedValue>> | undefined;
  /** Attrs to take away. */
  drop?: readonly string[] | undefined;
  /** By coord, a factor. A time is scaled about its patch's start, and anything else about 0. */
  scale?: Readonly<Record<string, number | string>> | undefined;
  /** By coord, what to add after any scaling: `-18s`, `12.5m`, or a `bigint` of nanoseconds. */
  shift?: Readonly<Record<string, number | string | bigint>> | undefined;
  /** Hide the patches from every reader. */
  withdraw?: boolean | undefined;
}

/** Every reader loads every rule. */
const MAX_RULE_LENGTH = 1 << 20;

/** Throws, with the nearest names, unless some patch has the name in this role. */
function checkHeld(names: Names, name: string, scope: "attr" | "coord"): void {
  const roles = names.roles.get(name) ?? [];
  if (roles.some((role) => (role.scope === "coord") === (scope === "coord"))) return;
  resolveName(names, name);
  const advice =
    scope === "coord"
      ? "shifted or scaled; an attr can be set"
      : "dropped; a patch can be withdrawn";
  const article = scope === "attr" ? "an" : "a";
  throw invalidInput(`${quoted(name)} is not ${article} ${scope}, so it cannot be ${advice}.`);
}

function checkSettable(names: Names, name: string): void {
  const roles = names.roles.get(name) ?? [];
  if (name === "") throw invalidInput("An attr needs a name.");
  if (SELECTABLE_FIELDS.includes(name)) {
    const advice = name === "set" ? " Use `spoolhouse sets add`." : "";
    throw invalidInput(`${quoted(name)} is a field of the patch, not an attr.${advice}`);
  }
  const coord = /^(.+?)(?:[._](?:min|max|step))?$/s.exec(name)![1]!;
  const isCoord = names.roles.get(coord)?.some(({ scope }) => scope === "coord");
  if (isCoord && !roles.some(({ scope }) => scope !== "coord")) {
    throw invalidInput(`${quoted(coord)} is a coord. Shift or scale it instead.`);
  }
}

function factorText(coord: string, given: number | string): string {
  const measure = parseMeasure(String(given).trim());
  if (measure && !measure.units && Number.isFinite(measure.value) && measure.value !== 0) {
    return measure.digits;
  }
  throw invalidInput(
    `Scale ${quoted(coord)} by a plain number other than 0, not ${quoted(String(given))}.`,
  );
}

function amountText(coord: string, given: number | string | bigint): string {
  const text = typeof given === "bigint" ? formatDuration(given) : String(given).trim();
  if (Number.isFinite(parseMeasure(text)?.value)) return text;
  throw invalidInput(
    `Shift ${quoted(coord)} by an amount such as -18s or 2.5m, not ${quoted(text)}.`,
  );
}

/** Selectors as text that can be kept, and can judge any later patch by itself. */
export async function lastingSelectors(
  owner: "A correction" | "A set" | "A geometry",
  selectors: readonly Selector[],
  { parts }: Snapshot,
  nowNs: bigint,
): Promise<string[]> {
  if (selectors.length === 0) {
    throw invalidInput("Give at least one selector. To take every patch, use 'source_path=*'.");
  }
  const names = namesIn(parts);
  for (const selector of selectors) {
    const needsMore = isSessionField(selector, names) || isPlaceField(selector, names);
    if (!needsMore && selector.name !== "correction_ids") continue;
    throw invalidInput(
      `${owner} cannot select by ${quoted(selector.name)}, since it must also judge each new ` +
        "patch from its record alone. Select by time, attrs or path instead.",
    );
  }
  // An empty index has no names yet to check them against.
  if (parts.length === 0)
    return selectors.map((each) => spellSelector(each, everyReading(names, each.name), nowNs));
  for (const selector of selectors) checkTimeKind(selector, names);
  await compileSelectors(selectors, names);
  return selectors.map((each) => spellSelector(each, resolveName(names, each.name), nowNs));
}

export function makeRule(
  selectors: readonly string[],
  { attrs = {}, drop = [], scale = {}, shift = {}, withdraw }: Changes,
  names: Names,
): Rule {
  if (!Array.isArray(drop)) throw invalidInput("drop takes a list of names.");
  for (const name of Object.keys(attrs)) checkSettable(names, name);
  for (const name of drop) checkHeld(names, name, "attr");
  for (const name of Object.keys({ ...scale, ...shift })) checkHeld(names, name, "coord");
  const rule: Rule = {
    selectors,
    attrs: Object.entries(attrs).flatMap(([name, value]) => attrsToSet(name, value, names)),
    drop: [...new Set(drop)],
    scale: Object.entries(scale).map(([coord, by]) => ({ coord, factor: factorText(coord, by) })),
    shift: Object.entries(shift).map(([coord, by]) => ({ coord, amount: amountText(coord, by) })),
    ...(withdraw && { withdraw }),
  };

  const named = [...rule.attrs.map(({ name }) => name), ...rule.drop];
  const twice = named.find((name, at) => named.indexOf(name) < at);
  if (twice !== undefined) throw invalidInput(`The attr ${quoted(twice)} is changed twice.`);
  const changes = named.length + rule.scale.length + rule.shift.length;
  if (withdraw && changes > 0) {
    throw invalidInput("Withdrawn patches are hidden, so withdraw them or change them, not both.");
  }
  if (!withdraw && changes === 0) {
    throw invalidInput(
      "Say what to change: set or drop an attr, shift or scale a coord, or withdraw.",
    );
  }
  if (JSON.stringify(rule).length <= MAX_RULE_LENGTH) return rule;
  throw invalidInput(`A correction may have at most ${counted(MAX_RULE_LENGTH, "character")}.`);
}
