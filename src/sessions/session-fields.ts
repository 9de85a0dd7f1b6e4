/** Selectors such as `session.length=1h..`, which test the session that a patch is in. */

import { allOf, anyOf, not, type Predicate, within } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import type { Span } from "../model/interval.js";
import { roleOf } from "../model/keys.js";
import { STREAM_ATTRS } from "../model/stream-attrs.js";
import type { TypeName } from "../model/types.js";
import type { Pinned } from "../read/query.js";
import { matchTargets } from "../read/selectors/compile.js";
import type { Selector } from "../read/selectors/selector.js";
import { counted, quoted } from "../wording.js";
import { inStretches } from "./lines/in-stretches.js";
import { readLines } from "./lines/read-lines.js";
import { type Session, stretchesOf } from "./lines/stretches.js";
import type { SessionRules } from "./rules.js";
import { axisKey, extentKeys, extentSql, RELATIVE_TIME } from "./streams/axis.js";
import type { Stream } from "./streams/streams.js";

const SESSION_FIELDS = {
  start: "time",
  end: "time",
  length: "duration",
  patches: "int",
  gap_before: "duration",
  gap_after: "duration",
} as const satisfies Partial<Record<keyof Session, TypeName>>;

type Field = keyof typeof SESSION_FIELDS;

/** The selectors as a condition whose keys are the names of session fields. */
export async function compileSessionSelectors(selectors: readonly Selector[]): Promise<Predicate> {
  const conditions: Predicate[] = [];
  for (const selector of selectors) {
    const field = selector.name.slice("session.".length) as Field;
    if (!Object.hasOwn(SESSION_FIELDS, field)) {
      const known = Object.keys(SESSION_FIELDS).map((name) => `session.${name}`);
      throw invalidInput(`A session has no ${quoted(field)}. Select by ${known.join(", ")}.`);
    }
    const type = SESSION_FIELDS[field];
    const role = { ...roleOf("size_bytes"), type };
    const target = { role, type, low: field, high: field, guard: true };
    conditions.push(await matchTargets(selector, [target], { roles: new Map(), units: new Map() }));
  }
  return allOf(conditions);
}

type Test = (field: Field, min: bigint | undefined, max: bigint | undefined) => Predicate;

/** Replaces each test of a field. A test with neither end asks only that the field be there. */
function substitute(condition: Predicate, test: Test): Predicate {
  if (typeof condition === "boolean") return condition;
  if (condition.op === "not") return not(substitute(condition.term, test));
  if ("terms" in condition) {
    const terms = condition.terms.map((term) => substitute(term, test));
    return condition.op === "and" ? allOf(terms) : anyOf(terms);
  }
  const { key, min, max } = condition as { key: Field; min?: bigint; max?: bigint };
  return test(key, min, max);
}

const isBetween = (value: bigint | number | null, min?: bigint, max?: bigint): boolean =>
  value !== null && (min ?? value) <= value && value <= (max ?? value);

export const holdsFor = (condition: Predicate, session: Session): boolean =>
  substitute(condition, (field, min, max) => {
    const isDated = session.stream.kind === "time" || SESSION_FIELDS[field] !== "time";
    return isDated && isBetween(session[field], min, max);
  }) === true;

/** A patch in relative time is a session of its own, with no date and no gaps. */
function inLoneSessions(condition: Predicate): Predicate {
  const lengthWithin = (min?: bigint, max?: bigint): Predicate => ({
    op: "sql",
    key: axisKey(RELATIVE_TIME, "min"),
    reads: extentKeys(RELATIVE_TIME),
    sql(column) {
      const { first, last, step } = extentSql(RELATIVE_TIME, column);
      const length = `${last} + ${step} - ${first}`;
      return `${length} BETWEEN ${min ?? 0} AND ${max ?? length}`;
    },
  });
  const matches = substitute(condition, (field, min, max) =>
    field === "length" ? lengthWithin(min, max) : field === "patches" && isBetween(1, min, max),
  );
  return allOf([within(axisKey(RELATIVE_TIME, "min")), matches]);
}

/** Each stretch costs DuckDB time to plan. */
const MAX_STRETCHES = 20_000;

/**
 * The patches whose sessions match. Of the other selectors only those that pick whole streams
 * count here, so that asking for one file or one minute does not shorten its session.
 */
export async function inMatchingSessions(
  pinned: Pinned,
  selectors: { onSessions: readonly Selector[]; others: readonly Selector[] },
  rules: SessionRules,
): Promise<Predicate> {
  const condition = await compileSessionSelectors(selectors.onSessions);
  const whole = [...STREAM_ATTRS, "condition", ...(rules.by ?? [])];
  const onStreams = selectors.others.filter(({ name }) => whole.includes(name));
  const { by, tolerance, maxGap } = rules;
  const { found, runs } = await readLines(pinned, onStreams, { by, tolerance, maxGap });
  const stretches = found.streams.map((): Span[] => []);
  const lastMatched = new Set<Stream>();
  let count = 0;
  for (const { sessions } of stretchesOf(runs)) {
    for (const session of sessions) {
      const { stream, start, end } = session;
      if (!holdsFor(condition, session)) {
        lastMatched.delete(stream);
        continue;
      }
      const continues = lastMatched.has(stream);
      lastMatched.add(stream);
      if (continues) stretches[stream.id]!.at(-1)!.end = end;
      else if (++count <= MAX_STRETCHES) stretches[stream.id]!.push({ start, end });
      else {
        throw invalidInput(
          `The matching sessions lie in more than ${counted(MAX_STRETCHES, "separate stretch")}. ` +
            "Select fewer streams, or add session.start=FROM..TO.",
        );
      }
    }
  }
  return anyOf([inStretches(found, stretches), inLoneSessions(condition)]);
}
