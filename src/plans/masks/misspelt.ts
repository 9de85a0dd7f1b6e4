/**
 * It is no error to mask a condition that nothing has yet, such as `qc.clipped` on clean data. So a
 * slip would mask nothing without a word, and this names the likely ones.
 */
import { distance } from "fastest-levenshtein";
import type { Catalog } from "../../catalog/catalog.js";
import { resolveQuery } from "../../read/pin-query.js";
import { maskingQuery, type Query } from "../../read/query.js";
import { stats } from "../../read/stats/stats.js";
import { quoted } from "../../wording.js";

const MOST_TYPOS = 2;

/** A loop makes many plans, and should pay for the search and be warned only once. */
const checked = new WeakMap<Catalog, Set<string>>();

const isPlain = (name: string): boolean => !/[*?[{,]/.test(name);

const resembles = (given: string, known: string): boolean =>
  distance(given, known) <= MOST_TYPOS || `.${known}.`.includes(`.${given}.`);

export async function warnOfMisspeltConditions(query: Query): Promise<void> {
  const catalog = query.catalogs[0]!;
  const done = checked.get(catalog) ?? checked.set(catalog, new Set()).get(catalog)!;
  const names = (query.masking ?? []).filter((name) => isPlain(name) && !done.has(name));
  if (names.length === 0) return;
  for (const name of names) done.add(name);

  const observations = await resolveQuery(maskingQuery({ ...query, masking: ["**"] }));
  const counts = await stats(observations, { by: ["condition"], acrossSets: true });
  const known = counts.map(({ group }) => String(group.condition));
  for (const name of names.filter((name) => !known.includes(name))) {
    const meant = known.find((one) => resembles(name.toLowerCase(), one.toLowerCase()));
    if (!meant) continue;
    catalog.runtime.warn(
      `No observation has the condition ${quoted(name)}, so it masks nothing. Did you mean ${quoted(meant)}?`,
    );
  }
}
