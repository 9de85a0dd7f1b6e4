import { createHash } from "node:crypto";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { Query } from "../../read/query.js";
import { toSelectors } from "../../read/selectors/typed.js";
import type { Service } from "../service.js";
import type { Params } from "./parameters.js";

/** A request, pinned to one snapshot. */
export interface Question {
  service: Service;
  params: Params;
  snapshot: Snapshot;
  query: Query;
  /** The same for requests that take their answers from the same result. */
  key: string;
  /** Aborts if the client hangs up. */
  signal: AbortSignal;
}

export async function pinQuestion(
  service: Service,
  subject: string,
  params: Params,
  signal: AbortSignal,
): Promise<Question> {
  const { as_of, format: _format, limit: _limit, cursor: _cursor, ...asked } = params;
  const selectors = toSelectors(params.select ?? []);
  const { catalog } = service;
  const snapshot = await catalog.snapshot(as_of);
  // By the commit's id, since an index that is made anew uses the same versions again.
  const identity = JSON.stringify([snapshot.id, subject, Object.entries(asked).sort()]);
  const key = createHash("sha256").update(identity).digest("base64url").slice(0, 22);
  const includeInvalid = params.include_invalid;
  const query = { catalogs: [catalog], selectors, asOf: snapshot.version, includeInvalid };
  return { service, params, snapshot, query, key, signal };
}
