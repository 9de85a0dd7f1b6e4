/** Selectors such as `session.length=1h..`, which test the session that a patch is in. */

import { allOf, anyOf, not, type Predicate, within } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { roleOf } from "../model/keys.js";
import type { TypeName } from "../model/types.js";
import { matchTargets } from "../read/selectors/compile.js";
import type { Selector } from "../read/selectors/selector.js";
import { counted, quoted } from "../wording.js";
import { ABSOLUTE_TIME, axisKey, extentSql, RELATIVE_TIME, type Span } from "./axis.js";
import { reachOf } from "./join-gap.js";
import type { Pinned } from "./pin-query.js";
import { type SessionRules, STREAM_ATTRS } from "./rules.js";
import { foldSessions, type Session } from "./runs.js";
import { inStreams, surveyStreams } from "./survey.js";

const SESSION_FACTS = {
  start: "time",
  end: "time",
  length: "duration",
  patches: "int",
  gap_before: "duration",
  gap_after: "duration",
} as const satisfies Partial<Record<keyof Session, TypeName>>;

type Fact = keyof typeof SESSION_FACTS;

/** The selectors as a condition whose keys are the names of facts. */
export async function compileFacts(selectors: readonly Selector[]): Promise<Predicate> {
  const conditions: Predicate[] = [];
  for (const selector of selectors) {
    const fact = selector.name.slice("session.".length) as Fact;
    if (!Object.hasOwn(SESSION_FACTS, fact)) {
      const known = Object.keys(SESSION_FACTS).map((name) => `session.${name}`);
      throw invalidInput(`A session has no ${quoted(fact)}. Select by ${known.join(", ")}.`);
    }
    const type = SESSION_FACTS[fact];
    const role = { ...roleOf("size_bytes"), type };
    const target = { role, type, low: fact, high: fact, guard: true };
    conditions.push(await matchTargets(selector, [target], { roles: new Map(), units: new Map() }));
  }
  return allOf(conditions);
}

type Test = (fact: Fact, min: bigint | undefined, max: bigint | undefined) => Predicate;

/** Replaces each test of a fact. A test with neither end asks only that the fact be there. */
function substitute(condition: Predicate, test: Test): Predicate {
  if (typeof condition === "boolean") return condition;
  if (condition.op === "not") return not(substitute(condition.term, test));
  if ("terms" in condition) {
    const terms = condition.terms.map((term) => substitute(term, test));
    return condition.op === "and" ? allOf(terms) : anyOf(terms);
  }
  const { key, min, max } = condition as { key: Fact; min?: bigint; max?: bigint };
  return test(key, min, max);
}

const isBetween = (value: bigint | number | null, min?: bigint, max?: bigint): boolean =>
  value !== null && (min ?? value) <= value && value <= (max ?? value);

export const holdsFor = (facts: Predicate, session: Session): boolean =>
  substitute(facts, (fact, min, max) => {
    const isDated = session.stream.kind === "time" || SESSION_FACTS[fact] !== "time";
    return isDated && isBetween(session[fact], min, max);
  }) === true;

/** A patch in relative time is a session of its own, with no date and no gaps. */
function inLoneSessions(facts: Predicate): Predicate {
  const lengthWithin = (min?: bigint, max?: bigint): Predicate => ({
    op: "sql",
    key: axisKey(RELATIVE_TIME, "min"),
    sql(column) {
      const { first, last, step } = extentSql(RELATIVE_TIME, column);
      const length = `${last} + ${step} - ${first}`;
      return `${length} BETWEEN ${min ?? 0} AND ${max ?? length}`;
    },
  });
  const matches = substitute(facts, (fact, min, max) =>
    fact === "length" ? lengthWithin(min, max) : fact === "patches" && isBetween(1, min, max),
  );
  return allOf([within(axisKey(RELATIVE_TIME, "min")), matches]);
}

/** Each stretch costs DuckDB time to plan. */
const MAX_STRETCHES = 20_000;

/** A tree, so that a row meets a few tests rather than one for each stretch. */
function startsWithin(stretches: readonly Span[]): Predicate {
  const hull = within(axisKey(ABSOLUTE_TIME, "min"), stretches[0]!.start, stretches.at(-1)!.end);
  if (stretches.length === 1) return hull;
  const size = Math.ceil(stretches.length / 16);
  const branches = Array.from({ length: Math.ceil(stretches.length / size) }, (_, i) =>
    startsWithin(stretches.slice(i * size, (i + 1) * size)),
  );
  return allOf([hull, anyOf(branches)]);
}

/**
 * The patches whose sessions match. Of the other selectors only those that pick whole streams
 * count here, so that asking for one file or one minute does not shorten its session.
 */
export async function inMatchingSessions(
  pinned: Pinned,
  selectors: { facts: readonly Selector[]; others: readonly Selector[] },
  rules: SessionRules,
): Promise<Predicate> {
  const facts = await compileFacts(selectors.facts);
  const whole = [...STREAM_ATTRS, "set", "condition", ...(rules.by ?? [])];
  const perIndex = await pinned.filter(selectors.others.filter(({ name }) => whole.includes(name)));
  const survey = await surveyStreams(perIndex, {
    axis: ABSOLUTE_TIME,
    names: pinned.names,
    by: rules.by,
  });
  const stretches = survey.streams.map((): Span[] => []);
  let count = 0;
  for await (const sessions of foldSessions(survey, reachOf(rules))) {
    for (const session of sessions.filter((session) => holdsFor(facts, session))) {
      const { stream, start, end, gap_before } = session;
      const before = stretches[stream.id]!.at(-1);
      if (before && before.end + gap_before! === start) before.end = end;
      else if (++count <= MAX_STRETCHES) stretches[stream.id]!.push({ start, end });
      else {
        throw invalidInput(
          `The matching sessions lie in more than ${counted(MAX_STRETCHES, "separate stretch")}. ` +
            "Select fewer streams, or add session.start=FROM..TO.",
        );
      }
    }
  }
  const matched = survey.streams.map((surveyed, id) => {
    const own = stretches[id]!;
    return own.length > 0 && allOf([startsWithin(own), inStreams(survey, [surveyed])]);
  });
  return anyOf([...matched, inLoneSessions(facts)]);
}
