import { type NumericCoord, regularNumericAxis } from "../common/axis.js";

const SIGNALS = [
  { data_type: "phase", data_units: "rad" },
  { data_type: "phase_difference", data_units: "rad" },
  { data_type: "phase_rate", data_units: "rad/s" },
  { data_type: "strain", data_units: "microstrain" },
  { data_type: "strain_rate", data_units: "microstrain/s" },
];

/** The attrs of a data type, numbered as in the binary format. Any other number is phase. */
export function sintelaSignal(dataType: number): { data_type: string; data_units: string } {
  return SIGNALS[dataType] ?? SIGNALS[0]!;
}

export function sintelaDistance(
  fibre: { channels: number; spacing: number; startChannel: number },
  channelStep: number,
): NumericCoord {
  return regularNumericAxis("distance", {
    first: fibre.startChannel * fibre.spacing,
    step: channelStep * fibre.spacing,
    count: fibre.channels,
    units: "m",
  });
}
