/** Works out how each stream is to be cut, from the options and the selectors' ranges. */
import type { FilteredParts } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import type { Position } from "../model/interval.js";
import { describe } from "../model/values.js";
import type { Selector } from "../read/selectors/selector.js";
import { STEP_SLACK } from "../sessions/rules.js";
import type { FoundStreams } from "../sessions/streams/find-streams.js";
import { storedRoles } from "../sessions/streams/grouping-columns.js";
import type { Stream } from "../sessions/streams/streams.js";
import { windowOn } from "../sessions/window.js";
import { counted, quoted } from "../wording.js";
import { lengthsOfBytes } from "./bytes.js";
import type { Cut } from "./pieces.js";
import { bytesIn, lengthAlong, type Size } from "./sizes.js";
import { type Trim, trimOf } from "./trims.js";

export interface PieceOptions {
  /** With none, each session is one piece. */
  size?: Size | undefined;
  overlap?: Size | undefined;
  /** Keep the short piece at the end of a session. */
  keepPartial?: boolean | undefined;
}

interface Asked extends PieceOptions {
  perIndex: readonly FilteredParts[];
  selectors: readonly Selector[];
}

/** The pieces that share a sample are all held at once. */
const MAX_DEPTH = 10_000;

/** Where patches have an attr of a dim's name, the bare name is no range to cut to. */
export function withoutAttrSelectors(
  selectors: readonly Selector[],
  perIndex: readonly FilteredParts[],
): Selector[] {
  const roles = storedRoles(perIndex.flatMap(({ parts }) => parts));
  const attrs = new Set(roles.flatMap(({ scope, name }) => (scope === "coord" ? [] : name)));
  return selectors.filter(({ name }) => name === "time" || !attrs.has(name));
}

/** The share of a patch's values that the ranges on its other dims leave. */
const shareKept = ({ coords }: Stream, { ranges }: Trim): number =>
  Object.entries(ranges).reduce(
    (share, [dim, { from, to }]) => (share * (to - from)) / (coords[dim]!.count ?? to - from),
    1,
  );

function checkSize({ step }: Stream, { dim, size, overlap }: Cut, asked: PieceOptions): void {
  if (size === undefined) return;
  const least = Math.abs(Number(step)) * (1 - STEP_SLACK);
  if (!(size - overlap > least && overlap >= 0 && size < Infinity)) {
    const less = overlap ? `, less an overlap of ${describe(asked.overlap)},` : "";
    throw invalidInput(
      `A size of ${describe(asked.size)}${less} is not even one sample along ${quoted(dim)}. ` +
        "Give a larger size, or select only streams that are sampled more finely.",
    );
  }
  if (size > (size - overlap) * MAX_DEPTH) {
    throw invalidInput(`A sample may be in at most ${counted(MAX_DEPTH, "piece")}. Overlap less.`);
  }
}

/** Leaves out the streams of which the ranges leave nothing, and trims the others' coords. */
export async function cutsFor(found: FoundStreams, asked: Asked): Promise<Map<Stream, Cut>> {
  const { keepPartial = false, perIndex } = asked;
  const dim = found.axis.name;
  const selectors = withoutAttrSelectors(asked.selectors, perIndex);
  const inBytes = (bytesIn(asked.size) ?? bytesIn(asked.overlap)) !== undefined;
  const ofBytes = inBytes ? await lengthsOfBytes(found, perIndex) : [];
  const cuts = new Map<Stream, Cut>();
  for (const [i, { stream }] of found.streams.entries()) {
    const window = await windowOn<Position>(found.axis, selectors, stream.units);
    const trim = await trimOf(stream, selectors);
    if (!window || Object.values(trim.ranges).some(({ from, to }) => from === to)) continue;
    const lengthOf = (size: Size): number | Promise<number> => {
      const bytes = bytesIn(size);
      return bytes === undefined
        ? lengthAlong(dim, stream, size)
        : ofBytes[i]!(bytes / shareKept(stream, trim));
    };
    const size = asked.size === undefined ? undefined : await lengthOf(asked.size);
    const overlap = await lengthOf(asked.overlap ?? "0");
    const cut = { dim, ranges: trim.ranges, window, size, overlap, keepPartial };
    checkSize(stream, cut, asked);
    stream.coords = trim.coords;
    cuts.set(stream, cut);
  }
  return cuts;
}
