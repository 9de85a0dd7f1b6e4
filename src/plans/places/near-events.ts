/** Trims each window's pieces to the channels near its event. */
import { invalidInput } from "../../errors.js";
import type { Cable, Stretches } from "../../geometry/cable.js";
import { faultInPoint, radiusIn } from "../../geometry/circle.js";
import type { Circle } from "../../geometry/track.js";
import type { NamedWindow } from "../../model/time-window.js";
import { quoted } from "../../wording.js";
import { inGroups, type WindowPiece } from "../piece.js";
import { bothRanges, isEmpty } from "../ranges.js";
import { evenCoord, trimmedCoord } from "../trims.js";
import { Channels } from "./channels.js";

function checkEvents(windows: readonly NamedWindow[], isPlaced: boolean): void {
  if (!isPlaced) {
    throw invalidInput(
      "`within` needs the corrected patches of one index that has a geometry. Give it one with " +
        "`spoolhouse geometry set`, or set_geometry.",
    );
  }
  for (const { id, place } of windows) {
    const fault = place
      ? faultInPoint(place)
      : "it has no latitude and longitude, which `within` needs.";
    if (fault) throw invalidInput(`Event ${quoted(id)}: ${fault}`);
  }
}

/** Undefined if it has no channel in the circle. */
function trimmed(piece: WindowPiece, near: (cable: Cable) => Stretches): WindowPiece | undefined {
  const [{ patch, ranges }] = piece.members as [WindowPiece["members"][number]];
  const channels = patch.geometry?.coords;
  if (!(channels instanceof Channels)) return undefined;
  const { dim } = channels;
  const kept = {
    [dim]: bothRanges(ranges, { [dim]: channels.rangesIn(near(channels.cable)) })[dim]!,
  };
  if (isEmpty(kept)) return undefined;
  const samples = evenCoord(patch.record, dim);
  const coord = samples && { [dim]: trimmedCoord(patch.record.coords[dim]!, samples, kept[dim]!) };
  return {
    ...piece,
    stream: { ...piece.stream, coords: { ...piece.stream.coords, ...coord } },
    members: piece.members.map((member) => ({ ...member, ranges: { ...member.ranges, ...kept } })),
  };
}

/**
 * A line that has no channel near an event gives no piece for it. If no line has, the event gets one
 * empty piece at the end, so that it is not lost unnoticed.
 */
export async function* nearEvents(
  isPlaced: boolean,
  { windows, within }: { windows: readonly NamedWindow[]; within: number | string },
  groups: AsyncIterable<WindowPiece[]>,
): AsyncIterable<WindowPiece[]> {
  const radius = radiusIn("within", within);
  checkEvents(windows, isPlaced);
  const served = new Set<object>();
  const unserved = new Map<object, WindowPiece>();
  for await (const group of groups) {
    yield group.flatMap(({ place, ...piece }) => {
      const circle: Circle = { ...place!, radius };
      const kept =
        piece.members.length === 0 ? piece : trimmed(piece, (cable) => cable.near(circle));
      if (kept) {
        served.add(place!);
        unserved.delete(place!);
      } else if (!served.has(place!)) {
        const { grid, ...rest } = piece;
        unserved.set(place!, { ...rest, samples: 0, partial: true, fraction: 0, members: [] });
      }
      return kept ?? [];
    });
  }
  yield* inGroups(unserved.values());
}
