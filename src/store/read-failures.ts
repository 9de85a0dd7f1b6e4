/**
 * A query that cannot read a part has only the store, and not the log. But only the log can tell
 * whether the part is damaged or was vacuumed. So whoever has the log open registers a function
 * here that can tell.
 */
import { messageOf } from "../errors.js";
import type { Store } from "./store.js";

/** A better error, if there is one. */
type Explainer = (error: unknown) => Promise<Error | undefined>;

const explainers = new WeakMap<Store, Explainer>();

export function explainFailuresOf(store: Store, explainer: Explainer): void {
  explainers.set(store, explainer);
}

export async function explained(error: unknown, stores: readonly Store[]): Promise<unknown> {
  // With several indexes, only the one that holds the part can tell.
  const named = stores.filter(
    ({ location }) => stores.length === 1 || messageOf(error).includes(`${location}/`),
  );
  const [store] = named.sort((a, b) => b.location.length - a.location.length);
  // If the log cannot be read either, the first error says enough.
  return (
    (store &&
      (await explainers
        .get(store)?.(error)
        .catch(() => undefined))) ??
    error
  );
}
