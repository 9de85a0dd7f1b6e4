/** What each unit measures, and how large it is. */

/** The powers of the base units. Angles, strains, levels and counts are bases, so none is a plain number. */
export type Dimension = Partial<
  Record<"m" | "kg" | "s" | "A" | "K" | "rad" | "strain" | "dB" | "count", number>
>;

export interface UnitSize {
  /** In base units. */
  size: number;
  dimension: Dimension;
  /** For a scale of temperature: how many of its degrees its zero lies above absolute zero. */
  zero?: number;
}

const of =
  (dimension: Dimension) =>
  (size = 1): UnitSize => ({ size, dimension });

const length = of({ m: 1 });
const time = of({ s: 1 });
const angle = of({ rad: 1 });
const temperature = of({ K: 1 });
const pressure = of({ kg: 1, m: -1, s: -2 });

const POUND_FORCE = 0.45359237 * 9.80665;

/** By pint's long name. */
export const UNIT_SIZES = {
  meter: length(),
  inch: length(0.0254),
  foot: length(0.3048),
  yard: length(0.9144),
  mile: length(1609.344),
  second: time(),
  minute: time(60),
  hour: time(3600),
  day: time(86_400),
  week: time(604_800),
  hertz: of({ s: -1 })(),
  radian: angle(),
  degree: angle(Math.PI / 180),
  strain: of({ strain: 1 })(),
  gram: of({ kg: 1 })(0.001),
  kelvin: temperature(),
  degree_Celsius: { ...temperature(), zero: 273.15 },
  degree_Fahrenheit: { ...temperature(5 / 9), zero: 459.67 },
  delta_degree_Celsius: temperature(),
  delta_degree_Fahrenheit: temperature(5 / 9),
  pascal: pressure(),
  bar: pressure(100_000),
  pound_force_per_square_inch: pressure(POUND_FORCE / 0.0254 ** 2),
  newton: of({ kg: 1, m: 1, s: -2 })(),
  joule: of({ kg: 1, m: 2, s: -2 })(),
  watt: of({ kg: 1, m: 2, s: -3 })(),
  volt: of({ kg: 1, m: 2, s: -3, A: -1 })(),
  ampere: of({ A: 1 })(),
  ohm: of({ kg: 1, m: 2, s: -3, A: -2 })(),
  farad: of({ kg: -1, m: -2, s: 4, A: 2 })(),
  liter: of({ m: 3 })(0.001),
  decibel: of({ dB: 1 })(),
  percent: of({})(0.01),
  count: of({ count: 1 })(),
} satisfies Record<string, UnitSize>;

export const PREFIX_SIZES = {
  peta: 1e15,
  tera: 1e12,
  giga: 1e9,
  mega: 1e6,
  kilo: 1e3,
  hecto: 1e2,
  "": 1,
  deci: 1e-1,
  centi: 1e-2,
  milli: 1e-3,
  micro: 1e-6,
  nano: 1e-9,
  pico: 1e-12,
  femto: 1e-15,
};
