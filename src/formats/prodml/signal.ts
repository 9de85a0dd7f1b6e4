/** What the numbers of a raw array are. `RawDataUnit` alone does not say, for two common makers. */
import type { Dataset, Group } from "../../hdf5/node.js";
import { isIntegers, measuredIn, phaseFactor, silixaSignal } from "../common/strain.js";

/** `RawDescription` is free text, which sometimes names one of these. */
const DATA_TYPES = new Set(
  `velocity strain_rate strain phase phase_difference phase_rate temperature temperature_gradient
  brillouin_spectrum fourier_transform amplitude_spectrum power_spectrum power_spectral_density
  frequency_band_energy stalta kurtosis envelope correlation tau_p dispersion phase_weighted_stack
  otdr`.split(/\s+/),
);

/** Silixa writes this label on its raw counts, though they are not in that unit. */
const SILIXA_LABEL = /^\(nm\/m\)\/s ?\* ?Hz\/m$/;
/** OptaSense's counts of phase: `rad * 2PI/2^16`. */
const PHASE_COUNTS = /^rad ?\* ?2 ?PI ?\/ ?2\^(\d\d?)$/i;

export function knownUnit(text: string | undefined): string | undefined {
  return text?.toUpperCase() === "UNKNOWN" ? undefined : text;
}

export function rawSignal(acquisition: Group, raw: Group, data: Dataset): Record<string, unknown> {
  const description = raw.text("RawDescription")?.toLowerCase().replaceAll(" ", "_") ?? "";
  const described = DATA_TYPES.has(description) && { data_type: description };
  const label = knownUnit(raw.text("RawDataUnit"))?.trim() ?? "";
  const bits = PHASE_COUNTS.exec(label)?.[1];
  if (bits !== undefined) {
    const custom = acquisition.group("Custom");
    const factor = phaseFactor(
      (2 * Math.PI) / 2 ** Number(bits),
      custom?.number("Laser Wavelength (nm)"),
      custom?.number("Fibre Refractive Index"),
    );
    return { data_units: "count", raw_data_unit: label, ...factor };
  }
  if (!SILIXA_LABEL.test(label)) return { ...measuredIn(label), ...described };

  // Other makers have copied the label, and a file with `AmpScaling` has been rescaled.
  const maker = `${acquisition.text("VendorCode")} ${acquisition.text("ServiceCompanyName")}`;
  const isOriginal = /silixa/i.test(maker) && !raw.hasAttributes("AmpScaling");
  const signal = silixaSignal({
    isCounts: isIntegers(data.dtype),
    rate: isOriginal ? raw.number("OutputDataRate") : undefined,
    output: acquisition.group("Custom/AdvancedUserSettings")?.text("AcousticOutput"),
  });
  return { ...signal, ...described, raw_data_unit: label };
}
