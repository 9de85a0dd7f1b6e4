/** `NI_Scale`: properties that say how a channel's stored values become its samples. */
import { quoted } from "../../wording.js";

type Properties = ReadonlyMap<string, unknown>;
export type Scale = (stored: number) => number;

/** In place of the number of the scale that feeds this one. */
const STORED_VALUES = 0xffffffff;
const MAX_SCALES = 64;

export const isScaleProperty = (name: string) => /^NI_(Scal|Number_Of_Scales)/.test(name);

/** How many scales an object's properties chain. 0 if its values are stored as they are meant. */
export function scaleCount(properties: Properties): number {
  if (properties.get("NI_Scaling_Status") === "scaled") return 0;
  const stated = properties.get("NI_Number_Of_Scales");
  if (stated !== undefined) return Number(stated);
  const numbers = [...properties.keys()].map((name) => /^NI_Scale\[(\d+)\]_Scale_Type$/.exec(name));
  return numbers.reduce((count, match) => Math.max(count, Number(match?.[1] ?? -1) + 1), 0);
}

/** The last of the chain. */
export function scaleOf(
  properties: Properties,
  index = scaleCount(properties) - 1,
  depth = 0,
): Scale {
  if (index === STORED_VALUES) return (stored) => stored;
  if (depth > MAX_SCALES) throw new Error("its NI_Scale properties lead in a circle");
  const type = String(properties.get(`NI_Scale[${index}]_Scale_Type`));
  function number(field: string, fallback?: number): number {
    const name = `NI_Scale[${index}]_${type}_${field}`;
    const value = properties.get(name) ?? fallback;
    if (typeof value === "number" || typeof value === "bigint") return Number(value);
    throw new Error(`it lacks the number ${quoted(name)}`);
  }
  function list(field: string, length?: number): number[] {
    const values: number[] = [];
    while (values.length < number(`${field}_Size`, length))
      values.push(number(`${field}[${values.length}]`));
    return values;
  }
  const input = scaleOf(properties, number("Input_Source", STORED_VALUES), depth + 1);
  if (type === "AdvancedAPI") return input;
  if (type === "Linear") {
    const [slope, intercept] = [number("Slope"), number("Y_Intercept")];
    return (stored) => input(stored) * slope + intercept;
  }
  if (type !== "Polynomial") {
    throw new Error(
      `its NI_Scale is of the type ${quoted(type)}; only Linear and Polynomial are read`,
    );
  }
  const coefficients = list("Coefficients", 4);
  return (stored) => {
    const value = input(stored);
    return coefficients.reduceRight((sum, coefficient) => sum * value + coefficient, 0);
  };
}
