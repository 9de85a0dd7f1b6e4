/** The attrs that say what a patch's numbers are, and how they become strain. See docs/units.md. */
import { canonicalUnit } from "../../units/spelling.js";
import { unitAttr } from "./attrs.js";

/** How much of a fibre's stretch is left in the light's path, since stretching lowers its index. */
const PHOTOELASTIC_SCALE = 0.78;

/** An iDAS counts this many to a radian, and a radian is this much stretch of its gauge. */
const SILIXA_COUNTS_PER_RADIAN = 8192;
const SILIXA_NM_PER_RADIAN = 116;

const isPositive = (value: number | undefined): value is number =>
  value !== undefined && value > 0 && value < Infinity;

export const isIntegers = (dtype: string | undefined): boolean => /^u?int/.test(dtype ?? "");

/** For a format that states its gauge length in metres. Some writers give -1 for an unknown one. */
export const gaugeLength = (metres: number | undefined) =>
  isPositive(metres) ? { gauge_length: metres, gauge_length_units: "m" } : {};

/** `data_units`, and the `data_type` that they imply, for a format that states only units. */
export function measuredIn(units: string | undefined) {
  const spelt = canonicalUnit(units ?? "");
  const types = { strain: /^.?ϵ$/, strain_rate: /^.?ϵ\/s$/, temperature: /^°[CF]$/ };
  const data_type = Object.entries(types).find(([, pattern]) => pattern.test(spelt))?.[0];
  return { data_units: units, data_type };
}

/** One stored unit is this much strain, or strain rate, whatever the gauge length. */
export function strainFactor(factor: number, units: string) {
  return {
    data_type: measuredIn(units).data_type,
    strain_factor: factor,
    strain_factor_units: unitAttr(units),
  };
}

/**
 * One stored unit is this much stretch of the gauge, or rate of stretch. Readers divide by the
 * gauge length themselves, so that correcting the gauge length is enough to correct the strain.
 */
export function elongationFactor(factor: number, units: "nm" | "nm/s") {
  return {
    data_type: units === "nm" ? "strain" : "strain_rate",
    elongation_factor: factor,
    elongation_factor_units: unitAttr(units),
  };
}

export interface SilixaSettings {
  /** Whether the samples are integers. Floats have been through a program that may have scaled them. */
  isCounts: boolean;
  /** The rate at which the instrument wrote, before any later downsampling. */
  rate: number | undefined;
  nmPerRadian?: number | undefined;
  /** Its `Acoustic Output`. The rule is known only for the usual one. */
  output?: string | undefined;
}

/** An iDAS stores the change of phase from one sample to the next. */
export function silixaSignal(settings: SilixaSettings) {
  const { isCounts, rate, nmPerRadian = SILIXA_NM_PER_RADIAN, output = "Differential" } = settings;
  const isRate = /^differential$/i.test(output.trim());
  const hasRule = isCounts && isRate && isPositive(rate) && isPositive(nmPerRadian);
  return {
    data_type: isRate ? "strain_rate" : undefined,
    data_units: isCounts ? "count" : undefined,
    ...(hasRule && elongationFactor((nmPerRadian / SILIXA_COUNTS_PER_RADIAN) * rate, "nm/s")),
  };
}

/** For optical phase, of which one stored unit is so many radians. */
export function phaseFactor(radians: number, wavelengthNm?: number, refractiveIndex?: number) {
  if (!isPositive(wavelengthNm) || !isPositive(refractiveIndex)) return { data_type: "phase" };
  const nmPerRadian = wavelengthNm / (4 * Math.PI * PHOTOELASTIC_SCALE * refractiveIndex);
  return elongationFactor(radians * nmPerRadian, "nm");
}
