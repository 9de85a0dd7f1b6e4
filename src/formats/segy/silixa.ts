/** What Silixa's exporters add to SEG-Y, and announce in the text header. */
import { bytesAt, viewOf } from "../../model/bytes.js";
import { type NumericCoord, regularNumericAxis } from "../common/axis.js";
import type { Gather, TraceArea } from "./gathers.js";

/** `FIBREDIST(197-200)`, or `237-240: Fibre distance from beginning of trench (m)`. */
const DISTANCE_CARD = /FIBREDIST\((\d{1,3})-\d+\)|\b(\d{1,3})-\d+: Fibre distance/i;

/** The binary header's code for the unit of lengths, and the code that means feet. */
const MEASUREMENT_SYSTEM = 3254;
const FEET = 2;
const METRES_PER_FOOT = 0.3048;

/** The field counts thousandths, whatever the card says, if channels are this far apart in it. */
const LEAST_STEP_IN_THOUSANDTHS = 100;

export function signalOf(cards: string): Record<string, unknown> {
  if (!/proportional to (fibre )?strain[- ]?rate/i.test(cards)) return {};
  // FORGE's card asks for a factor of 11,600, but its exporter has already applied the true one.
  const isScaled = /FIELD: FORGE/.test(cards) && /TO NM\/M\/S/.test(cards);
  return { data_type: "strain_rate", data_units: isScaled ? "nanostrain/s" : undefined };
}

/** Undefined unless a card names the field, and its first, middle and last values lie on a line. */
export function fibreDistances(
  { file, binary }: TraceArea,
  gather: Gather,
  cards: string,
): NumericCoord | undefined {
  const card = DISTANCE_CARD.exec(cards);
  const field = Number(card?.[1] ?? card?.[2]) - 1;
  const { traces, offset, bytes, samples, starts } = gather;
  if (!(field >= 0 && field + 4 <= bytes) || starts || traces < 2) return undefined;
  const valueAt = (trace: number) => {
    const at = offset + trace * (bytes + samples * binary.sampleBytes) + field;
    return viewOf(bytesAt(file, at, 4)).getInt32(0, binary.littleEndian);
  };
  const first = valueAt(0);
  const step = (valueAt(traces - 1) - first) / (traces - 1);
  const middle = traces >> 1;
  if (step === 0 || Math.abs(valueAt(middle) - first - middle * step) > 1) return undefined;

  const system = viewOf(bytesAt(file, MEASUREMENT_SYSTEM, 2)).getUint16(0, binary.littleEndian);
  const unit = system === FEET ? METRES_PER_FOOT : 1;
  const divisor = Math.abs(step) >= LEAST_STEP_IN_THOUSANDTHS ? 1000 : 1;
  return regularNumericAxis("distance", {
    first: (first * unit) / divisor,
    step: (step * unit) / divisor,
    count: traces,
    units: "m",
  });
}
