import { closest } from "fastest-levenshtein";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { type AsOf, resolveAsOf } from "../as-of.js";
import type { Catalog } from "../catalog.js";
import type { SetRecord } from "../checkpoints/ledger.js";
import { type Sets, setsAt } from "./lineage.js";

/** The sets as of any version, time or tag, even one whose snapshot vacuum has removed. */
export async function setsAsOf(catalog: Catalog, asOf?: AsOf) {
  const latest = await catalog.snapshot();
  const version = await resolveAsOf(catalog.log, latest, asOf ?? latest.version);
  return { sets: setsAt((await catalog.ledger(latest)).sets, version), version, latest };
}

export function findSet(sets: Sets, name: string): SetRecord {
  const set = sets.get(name);
  if (set) return set;
  const nearest =
    sets.size > 0 ? ` The nearest is ${quoted(closest(name, [...sets.keys()]))}.` : "";
  throw invalidInput(
    `There is no set ${quoted(name)}.${nearest} Sets are made with \`spoolhouse sets create\`.`,
  );
}
