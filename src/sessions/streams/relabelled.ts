/** Keeps a stream whole while some of its files have been scanned by a newer scanner, and some not yet. */
import type { Relabelling } from "../../catalog/features/rescans.js";
import type { Attr } from "../../model/record.js";
import { STREAM_ATTRS } from "../../model/stream-attrs.js";
import { attrIdentity, byName, type Signature } from "./streams.js";

type Attrs = Record<string, Attr>;

const identityIn = (attrs: Attrs, name: string) =>
  attrs[name] === undefined ? undefined : attrIdentity(attrs[name]);

/** The attrs that would part these two records of one patch into two streams. */
export const relabellingOf = (older: Attrs, newer: Attrs): Relabelling =>
  STREAM_ATTRS.map((name) => ({
    name,
    older: identityIn(older, name),
    newer: identityIn(newer, name),
  })).filter(({ older, newer }) => String(older) !== String(newer));

/** With an attr that a correction has set on both, the relabelling has nothing to do. */
function keyOf(attrs: Attrs, undone: Relabelling = []): string {
  const identities = new Map<string, readonly string[]>(
    byName(attrs).map(([name, attr]) => [name, attrIdentity(attr)]),
  );
  for (const { name, older, newer } of undone) {
    if (String(identities.get(name)) !== String(newer)) continue;
    if (older) identities.set(name, older);
    else identities.delete(name);
  }
  identities.delete("set");
  return JSON.stringify([...identities].sort());
}

/** Gives each signature of newer rows the attrs of the older rows beside it, if there are any. */
export function withOlderLabels<T extends { signature: Signature }>(
  found: T[],
  relabellings: readonly Relabelling[] = [],
): T[] {
  if (relabellings.length === 0) return found;
  const held = new Map(found.map(({ signature: { attrs } }) => [keyOf(attrs), attrs]));
  return found.map((each) => {
    const { set, ...attrs } = each.signature.attrs;
    const own = keyOf(attrs);
    const key = relabellings
      .map((one) => keyOf(attrs, one))
      .find((key) => key !== own && held.has(key));
    if (key === undefined) return each;
    const { set: _, ...older } = held.get(key)!;
    return {
      ...each,
      signature: { ...each.signature, attrs: set === undefined ? older : { ...older, set } },
    };
  });
}
