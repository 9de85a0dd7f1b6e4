import { createHash } from "node:crypto";
import type { SnapshotOptions } from "../../api/options.js";
import type { Selection } from "../../api/selection.js";
import { pinSnapshot } from "../../api/serving.js";
import type { SnapshotInfo } from "../../api/types.js";
import { SpoolhouseError } from "../../errors.js";
import { currentTime, parseTime } from "../../model/time.js";
import { Refusal } from "../refusals.js";
import type { Service } from "../service.js";
import type { Params } from "./parameters.js";

/** A request, pinned to one snapshot. */
export interface Question {
  service: Service;
  params: Params;
  snapshot: SnapshotInfo;
  /** Both read that snapshot. */
  selection: Selection;
  snapshotOptions: SnapshotOptions;
  /** The same for requests that take their answers from the same result. */
  key: string;
  /** Aborts if the client hangs up. */
  signal: AbortSignal;
}

/**
 * With `commit_id`, a client is told if the index has been made again since it began, and is not
 * given the new one's rows.
 */
async function pinAsked(service: Service, { as_of, commit_id }: Params) {
  const pinning = as_of === undefined ? service.latest() : pinSnapshot(service.index, as_of);
  if (commit_id === undefined) return pinning;
  const pinned = await pinning.catch((error) => {
    if (!(error instanceof SpoolhouseError && error.code === "invalid-input")) throw error;
  });
  if (pinned?.snapshot.id === commit_id) return pinned;
  throw new Refusal(409, "That commit is gone: the index was made anew, or vacuum removed it.");
}

export const snapshotAsked = async (service: Service, params: Params): Promise<SnapshotInfo> =>
  (await pinAsked(service, params)).snapshot;

function isUnfinished(selector: string): boolean {
  const end = selector.split("..")[1]?.trim();
  return end === "" || (parseTime(end ?? "") ?? 0n) > currentTime();
}

/**
 * Whether the answer changes with the clock: ages, `now`, and what is missing of a window or a
 * period that is not over. Such an answer is cached for a second at most.
 */
function dependsOnClock(subject: string, { select = [], per }: Params): boolean {
  const hasOpenGaps = subject === "gaps" || subject === "coverage";
  const moves = (selector: string): boolean =>
    /\bnow\b/i.test(selector) || (hasOpenGaps && isUnfinished(selector));
  return subject === "status" || per !== undefined || select.some(moves);
}

/**
 * Whether the given key was made for this same request, now or earlier. Later pages come from the
 * first page's result.
 */
export function isKeyOf({ key }: Question, given: string): boolean {
  const [[hash, second], [givenHash, givenSecond]] = [key.split("."), given.split(".")];
  return given === key || (givenHash === hash && Number(givenSecond) < Number(second));
}

export async function pinQuestion(
  service: Service,
  subject: string,
  params: Params,
  signal: AbortSignal,
): Promise<Question> {
  const { as_of, commit_id, format: _format, limit: _limit, cursor: _cursor, ...asked } = params;
  const { snapshot, patches } = await pinAsked(service, { as_of, commit_id });
  // By the commit's id, since an index that is made anew uses the same versions again.
  const identity = JSON.stringify([snapshot.id, subject, Object.entries(asked).sort()]);
  const hash = createHash("sha256").update(identity).digest("base64url").slice(0, 22);
  const key = dependsOnClock(subject, params) ? `${hash}.${Math.floor(Date.now() / 1000)}` : hash;
  const { include_invalid: includeInvalid, uncorrected } = params;
  const snapshotOptions = { asOf: snapshot.version, includeInvalid, uncorrected };
  let selection = patches.select(...(params.select ?? []));
  if (includeInvalid) selection = selection.includeInvalid();
  if (uncorrected) selection = selection.uncorrected();
  return { service, params, snapshot, selection, snapshotOptions, key, signal };
}
