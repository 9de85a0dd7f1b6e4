/** The names that selectors can use, as the page lists them. */
import { PROMOTED_ATTRS } from "../../src/model/stream-attrs.js";
import { getJson, urlOf } from "../api.js";
import { replaced } from "../state/selectors.js";
import { type Scope, snapshotParams } from "../state/view.js";

export interface FieldRow {
  name: string;
  scope: "attr" | "coord" | "geometry" | "field";
  kind: string;
  units: string | null;
  patches: number;
  min: string | null;
  max: string | null;
}

export interface Field extends FieldRow {
  /** False if some patches have it in other units, or in none. */
  hasOneUnit: boolean;
  /** False if it is text in some patches, say, and a number in others. */
  hasOneKind: boolean;
}

export interface FieldProps {
  scope: Scope;
  field: Field;
}

const rank = ({ name }: Field): number => (PROMOTED_ATTRS as readonly string[]).indexOf(name) >>> 0;

/** Each name once, in its commonest kind, with the prefix that a selector needs to reach it. */
export function distinctFields(rows: readonly FieldRow[]): Field[] {
  // The map is the control for this one.
  const listed = rows.filter(({ name }) => name !== "geometry.near");
  const byName = Map.groupBy(listed, ({ name }) => name);
  const fields = [...byName.values()].flatMap((namesakes) => {
    const byScope = [...Map.groupBy(namesakes, ({ scope }) => scope).values()];
    return byScope.map((kinds) => {
      const field = kinds.reduce((a, b) => (b.patches > a.patches ? b : a));
      const isAmbiguous = byScope.length > 1 && field.scope !== "field";
      const name = isAmbiguous ? `${field.scope}.${field.name}` : field.name;
      const hasOneUnit = kinds.every(({ units }) => units === field.units);
      return {
        ...field,
        name,
        hasOneUnit,
        hasOneKind: kinds.every(({ kind }) => kind === field.kind),
      };
    });
  });
  return fields.sort((a, b) => rank(a) - rank(b));
}

/** The server judges typed selectors first, so that a mistake rejects and leaves the view alone. */
export async function applyTyped(scope: Scope, old: string | undefined, select: string[]) {
  if (select.length > 0) {
    await getJson(urlOf("patches", { ...snapshotParams(scope), select, limit: 1 }));
  }
  scope.change({ selectors: replaced(scope.latestView().selectors, old, select) });
}
