/** Decides the status of each window, and what is to be done about it. It reads nothing. */
import type { Recipe } from "../catalog/features/products.js";
import { groupBy } from "../model/group-by.js";
import { byStart, type Span } from "../model/interval.js";
import { formatTime } from "../model/time.js";
import { quoted } from "../wording.js";
import { digestOf, inputsDigest, recipeDigest } from "./digests.js";
import type { PlannedWindow } from "./planned-windows.js";
import type { LineCodes, StoredWindow } from "./stored-windows.js";
import { stampOf } from "./windows.js";

export type WindowStatus = "current" | "outdated" | "missing" | "failed" | "waiting";

interface Judgement {
  status: WindowStatus;
  reason: string | null;
  /** A window that is `held` is due, but cannot be made yet. */
  action: "none" | "held" | "make" | "skip" | "remove";
}

export interface Verdict extends Span, Judgement {
  id: string;
  line: string;
  codes: LineCodes;
  planned?: PlannedWindow | undefined;
  stored?: StoredWindow | undefined;
  /** The ids of this window and of those that other lines have beside it. */
  siblings: readonly string[];
}

export interface Circumstances {
  recipe: Recipe;
  nowNs: bigint;
  retry: boolean;
  /** By input product, the ids of its outdated windows. */
  outdatedInputs: ReadonlyMap<string, ReadonlySet<string>>;
}

const digests = new WeakMap<PlannedWindow, string>();

export function digestOfPlanned(planned: PlannedWindow): string {
  if (!digests.has(planned)) digests.set(planned, inputsDigest(planned.pieces));
  return digests.get(planned)!;
}

export const hasInputsOf = (stored: StoredWindow, planned: PlannedWindow): boolean =>
  stored.inputs === digestOfPlanned(planned) ||
  stored.inputs === inputsDigest(planned.pieces, false);

/** Equal for a window of each of several lines that run side by side. */
export const slotOf = ({ line, start, end }: Span & { line: string }): string =>
  `${stampOf(start)}_${digestOf(`${line} ${start} ${end}`).slice(0, 10)}`;

/** The status of a window whose record is known to be of its inputs. */
export function judgeSettled({ outcome, error }: StoredWindow, recipe: Recipe): Judgement {
  if (outcome === "failed") return { status: "failed", reason: error ?? null, action: "none" };
  const least = `${+(recipe.minFraction * 100).toPrecision(6)}%`;
  const reason = outcome === "skipped" ? `No result: it has under ${least} of its samples` : null;
  return { status: "current", reason, action: "none" };
}

function outdatedInput({ pieces }: PlannedWindow, { outdatedInputs }: Circumstances) {
  if (outdatedInputs.size === 0) return undefined;
  const member = pieces
    .flatMap(({ members }) => members)
    .find(({ patch }) =>
      outdatedInputs.get(patch.value("set") as string)?.has(patch.value("window_id") as string),
    );
  return member && `Its input ${quoted(member.patch.value("set") as string)} is outdated`;
}

function whyOutdated(stored: StoredWindow, planned: PlannedWindow, digest: string) {
  if (stored.recipe !== digest) return "The recipe has changed";
  if (!hasInputsOf(stored, planned))
    return `Its inputs have changed since version ${stored.planned}`;
  return stored.liveFiles < stored.files ? "A result has been removed from the index" : undefined;
}

function judgeOne(
  planned: PlannedWindow,
  stored: StoredWindow | undefined,
  digest: string,
  circumstances: Circumstances,
): Judgement {
  const { recipe, nowNs, retry } = circumstances;
  const upstream = outdatedInput(planned, circumstances);
  if (upstream)
    return { status: stored ? "outdated" : "waiting", reason: upstream, action: "held" };
  const reason = stored ? whyOutdated(stored, planned, digest) : "It has not been made";
  if (reason === undefined) {
    const settled = judgeSettled(stored!, recipe);
    return retry && settled.status === "failed" ? { ...settled, action: "make" } : settled;
  }
  const needed = planned.end + recipe.padNs;
  const deadline = needed + recipe.waitNs;
  if (planned.recordedUntil < needed && nowNs < deadline) {
    if (stored) return { status: "outdated", reason, action: "held" };
    const until = `The line has not recorded up to ${formatTime(needed)}. It waits until ${formatTime(deadline)}`;
    return { status: "waiting", reason: until, action: "held" };
  }
  // The fractions of several pieces add up with rounding.
  const action = planned.fraction + 1e-9 < recipe.minFraction ? "skip" : "make";
  return { status: stored ? "outdated" : "missing", reason, action };
}

/** Pairs lines that run side by side with their records: by their inputs, and failing that in order. */
function paired(planned: readonly PlannedWindow[], stored: readonly StoredWindow[]) {
  const unpaired = [...stored];
  const take = (at: number) => (at < 0 ? undefined : unpaired.splice(at, 1)[0]);
  const records = planned
    .map((window) => take(unpaired.findIndex((record) => hasInputsOf(record, window))))
    .map((record) => record ?? take(0));
  return { records, unpaired };
}

/** In time order. `stored` has every record that starts where the windows were planned. */
export function judge(
  planned: readonly PlannedWindow[],
  stored: readonly StoredWindow[],
  circumstances: Circumstances,
): Verdict[] {
  const digest = recipeDigest(circumstances.recipe);
  const slots = groupBy<PlannedWindow | StoredWindow>([...planned, ...stored], slotOf);
  const verdicts = slots.flatMap((slot): Verdict[] => {
    const windows = slot.filter((one) => "pieces" in one);
    const { records, unpaired } = paired(
      windows,
      slot.filter((one) => "id" in one),
    );
    const taken = new Set(records.map((record) => record?.id));
    const siblings = records.map((record) => {
      let id = record?.id;
      for (let number = 0; id === undefined; number++) {
        const candidate = `${slotOf(slot[0]!)}_${number}`;
        if (!taken.has(candidate)) id = candidate;
      }
      taken.add(id);
      return id;
    });
    const live = windows.map((window, at) => {
      const { start, end, line, codes } = window;
      const judgement = judgeOne(window, records[at], digest, circumstances);
      const own = { id: siblings[at]!, planned: window, stored: records[at] };
      return { start, end, line, codes, siblings, ...own, ...judgement };
    });
    const gone = unpaired.map((record) => {
      const { id, start, end, line, codes } = record;
      const reason =
        record.recipe === digest ? "It has lost all its data" : "The recipe has changed";
      const judgement = { status: "outdated", reason, action: "remove" } as const;
      return { id, start, end, line, codes, siblings, stored: record, ...judgement };
    });
    return [...gone, ...live];
  });
  return verdicts.sort(byStart);
}
