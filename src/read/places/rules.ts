/** Which geometry a patch has: the latest whose selectors match it. */
import type { Along, GeometryRecord } from "../../catalog/features/geometries.js";
import { allRows, without } from "../../encode/masks.js";
import type { RowBatch } from "../../encode/records/rows.js";
import { matchingRows } from "../../engine/matching-rows.js";
import { allOf, keysRead, not, type Predicate, present } from "../../engine/predicate.js";
import { coordKey } from "../../model/keys.js";
import { matchLeniently } from "../selectors/compile.js";
import { everyReading, type Names } from "../selectors/names.js";
import { parseSelector } from "../selectors/parse.js";
import type { Selector } from "../selectors/selector.js";

export interface GeometryRule {
  record: GeometryRecord;
  selectors: Selector[];
  /** The patches that it would apply to, if there were no later one. */
  matches: Predicate;
}

export const hasCoord = (along: Along): Predicate => present(coordKey(along, "numeric", "min"));

/** The texts of which the attr must be one, if that is all that the selector says. */
function textsNamed({ name, negated, terms }: Selector, names: Names): string[] | undefined {
  const isText = everyReading(names, name).every(
    ({ type, low, high }) => type === "str" && low === high,
  );
  const texts = terms.flatMap((term) => (term.type === "value" ? term.value.text : []));
  return isText && !negated && texts.length === terms.length ? texts : undefined;
}

export class GeometryRules {
  /** Oldest first. */
  readonly all: readonly GeometryRule[];
  readonly #texts: Map<GeometryRule, Map<string, string[] | undefined>>;

  private constructor(all: GeometryRule[], names: Names) {
    this.all = all;
    const textsOf = ({ selectors }: GeometryRule) =>
      new Map(selectors.map((selector) => [selector.name, textsNamed(selector, names)]));
    this.#texts = new Map(all.map((rule) => [rule, textsOf(rule)]));
  }

  static async of(inForce: readonly GeometryRecord[], names: Names): Promise<GeometryRules> {
    const rules = inForce.map(async (record) => {
      const selectors = record.definition.selectors.map(parseSelector);
      const own = await matchLeniently(selectors, names);
      return { record, selectors, matches: allOf([own, hasCoord(record.definition.along)]) };
    });
    return new GeometryRules(await Promise.all(rules), names);
  }

  /** The columns that `ofRows` needs. */
  get keys(): string[] {
    return [...new Set(this.all.flatMap(({ matches }) => keysRead(matches)))];
  }

  /** Most geometries are of different stations, and need not be tested against one another. */
  #areApart(a: GeometryRule, b: GeometryRule): boolean {
    return [...this.#texts.get(a)!].some(([name, texts]) => {
      const others = this.#texts.get(b)!.get(name);
      return texts && others && !texts.some((text) => others.includes(text));
    });
  }

  /** The later geometries that may take some of this one's patches. */
  rivalsOf(rule: GeometryRule): GeometryRule[] {
    return this.all.filter(
      (other) => other.record.id > rule.record.id && !this.#areApart(rule, other),
    );
  }

  /** The patches that have this geometry. */
  appliesTo(rule: GeometryRule): Predicate {
    const own = rule.record.definition;
    const later = this.rivalsOf(rule);
    const isReplaced = later.some(
      ({ record: { definition } }) =>
        definition.along === own.along &&
        definition.selectors.every((selector) => own.selectors.includes(selector)),
    );
    return !isReplaced && allOf([rule.matches, ...later.map(({ matches }) => not(matches))]);
  }

  /** The geometry of each row that has one. */
  async ofRows(batch: RowBatch): Promise<(GeometryRecord | undefined)[]> {
    const found = new Array<GeometryRecord | undefined>(batch.rows);
    let left = allRows(batch.rows);
    for (const { record, matches } of this.all.toReversed()) {
      const matched = await matchingRows(matches, batch, left);
      if (!matched.includes(1)) continue;
      for (let row = 0; row < batch.rows; row++) if (matched[row]) found[row] = record;
      left = without(left, matched);
    }
    return found;
  }
}
