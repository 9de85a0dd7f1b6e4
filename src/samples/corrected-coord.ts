/** The index may have corrected a coord. See "Coords" in spec/addresses.md. */
import { earlier, later } from "../model/interval.js";
import { type Coord, MIRRORED, type PatchRecord } from "../model/record.js";
import { INT64_MIN } from "../model/time.js";
import { quoted } from "../wording.js";
import type { CoordArray } from "./jobs.js";

/** Moves a file's values so that their ends are those of the index. Throws if they cannot be its. */
export function asIndexed(values: CoordArray, record: PatchRecord, name: string): CoordArray {
  const coord = record.coords[name]!;
  const disagrees = () =>
    new Error(`its coord ${quoted(name)} is not as the index has it. Run \`spoolhouse rebuild\``);
  if (kindOf(coord) !== values.constructor || values.length !== (coord.count ?? values.length)) {
    throw disagrees();
  }
  if (Array.isArray(values) || coord.min === undefined) return values;
  const isKnown = (value: number | bigint) =>
    typeof value === "bigint" ? value !== INT64_MIN : Number.isFinite(value);
  // Times are bigints, for which the same arithmetic holds.
  const known = (values as Float64Array).filter(isKnown);
  if (known.length === 0) throw disagrees();
  const low = known.reduce((a, b) => earlier(a, b));
  const high = known.reduce((a, b) => later(a, b));
  const [min, max] = [coord.min as number, (coord.max ?? coord.min) as number];
  const [span, indexed] = [Number(high - low), Number(max - min)];
  const isCorrected = Boolean(record.correction_ids?.length);
  if (!isCorrected && Math.abs(span - indexed) > span / values.length) throw disagrees();
  const isMirrored = coord.hash === MIRRORED;
  if (!isMirrored && low === min && (high === max || !isCorrected)) return values;
  const scale = isCorrected && span > 0 ? indexed / span : 1;
  if (values instanceof Float64Array) {
    const [first, last] = isMirrored ? [high, low] : [low, high];
    return values.map((value) =>
      value === last && isCorrected
        ? max
        : min + (isMirrored ? first - value : value - first) * scale,
    );
  }
  const moved = (since: bigint) =>
    scale === 1 ? since : BigInt(Math.round(Number(since) * scale));
  return values.map((time) => (isKnown(time) ? BigInt(min) + moved(time - BigInt(low)) : time));
}

const kindOf = ({ kind }: Coord) =>
  kind === "str" ? Array : kind === "numeric" ? Float64Array : BigInt64Array;
