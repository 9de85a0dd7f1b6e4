/** Turns selectors into a predicate on columns. */

import { allOf, anyOf, not, oneOf, type Predicate } from "../../engine/predicate.js";
import { invalidInput } from "../../errors.js";
import { counted, quoted } from "../../wording.js";
import { BACKWARDS, type Match, Mismatch } from "./match.js";
import { matchList, matchText } from "./match-text.js";
import * as values from "./match-values.js";
import { everyReading, hasAny, type Names, resolveName, type SelectorTarget } from "./names.js";
import type { Selector, Term } from "./selector.js";
import { matchWithUnits, unitsBeside } from "./units-beside.js";

const MAX_TERMS = 10_000;

async function matchTerm(target: SelectorTarget, term: Term, names: Names): Promise<Match> {
  if (target.type === "str") return matchText(target, term);
  const ends = values.endsOf(term);
  if (!ends) return new Mismatch("patterns match only text");
  if (target.type === "bool") return values.matchBool(target, ends);
  const beside = unitsBeside(target, ends, names);
  if (beside.length > 0) return matchWithUnits(target, ends, { names, beside });
  if (target.type === "int") return values.matchInt(target, ends);
  if (target.type !== "float") return values.matchNanoseconds(target, ends);
  return values.matchFloat(target, ends, names);
}

function spell(term: Term): string {
  if (term.type === "pair") return spell(term.range);
  if (term.type === "range") return `${term.min?.text ?? ""}..${term.max?.text ?? ""}`;
  return term.type === "value"
    ? term.value.text
    : term.type === "glob"
      ? term.pattern
      : term.source;
}

/** A target's matches as one predicate, with a long list of values as one test. */
function merge(matches: readonly Predicate[]): Predicate {
  const lists = matches.filter((match) => typeof match === "object" && match.op === "in");
  if (lists.length < 2) return anyOf(matches);
  const others = matches.filter((match) => typeof match !== "object" || match.op !== "in");
  const merged = oneOf(
    lists[0]!.key,
    lists.flatMap((list) => list.values),
  );
  return anyOf([merged, ...others]);
}

/** Tests a selector against these columns. If strict, throws for a term that none of them can take. */
export async function matchTargets(
  { name, negated, terms }: Selector,
  targets: readonly SelectorTarget[],
  names: Names,
  mode: "strict" | "lenient" = "strict",
): Promise<Predicate> {
  if (terms.length > MAX_TERMS) {
    throw invalidInput(`${name}: a selector may list at most ${counted(MAX_TERMS, "value")}.`);
  }
  const byTarget: Predicate[][] = targets.map(() => []);
  const isList = targets[0]!.type === "json";
  for (const term of isList ? terms.slice(0, 1) : terms) {
    const matches = await Promise.all(
      targets.map((target) => (isList ? matchList(target, terms) : matchTerm(target, term, names))),
    );
    const mismatches = matches.filter((match) => match instanceof Mismatch);
    // `10..9` is in order as text, so text columns must not excuse a backwards numeric range.
    const backwards = matches.some((match, i) => match === BACKWARDS && targets[i]!.type !== "str");
    if (mode === "strict" && (backwards || mismatches.length === matches.length)) {
      const reasons = new Set((backwards ? [BACKWARDS] : mismatches).map(({ reason }) => reason));
      throw invalidInput(
        `${name} cannot match ${quoted(spell(term))}: ${[...reasons].join("; ")}.`,
      );
    }
    matches.forEach((match, i) => {
      if (!(match instanceof Mismatch)) byTarget[i]!.push(match);
    });
  }
  const matched = anyOf(targets.map(({ guard }, i) => allOf([guard, merge(byTarget[i]!)])));
  return negated ? allOf([hasAny(targets), not(matched)]) : matched;
}

/** For stored selectors. A name that the rows lack, or a value that their kind cannot take, matches none. */
export async function matchLeniently(
  selectors: readonly Selector[],
  names: Names,
): Promise<Predicate> {
  const tests: Predicate[] = [];
  for (const selector of selectors) {
    const targets = everyReading(names, selector.name);
    tests.push(targets.length > 0 && (await matchTargets(selector, targets, names, "lenient")));
  }
  return allOf(tests);
}

export async function compileSelectors(
  selectors: readonly Selector[],
  names: Names,
): Promise<Predicate> {
  const predicates: Predicate[] = [];
  for (const selector of selectors) {
    predicates.push(await matchTargets(selector, resolveName(names, selector.name), names));
  }
  return allOf(predicates);
}
