/** The table of results. */

export interface Result {
  name: string;
  value: number;
  unit: "ms" | "MiB" | "KiB" | "bytes" | "requests" | "objects" | "a second";
  baseline?: { name: string; value: number | undefined };
  /** Against the baseline if there is one. `faster` is how many times smaller ours should be. */
  target?: { faster: number } | { atMost: number } | { atLeast: number };
}

const figure = (value: number): string =>
  value.toLocaleString("en-US", { maximumSignificantDigits: value < 1000 ? 3 : 4 });

function withUnit(value: number, unit: Result["unit"]): string {
  return unit === "ms" && value >= 1000 ? `${figure(value / 1000)} s` : `${figure(value)} ${unit}`;
}

const isSpeedUp = ({ target }: Result): boolean => target !== undefined && "faster" in target;

function ratioOf(result: Result): number | undefined {
  const other = result.baseline?.value;
  if (other === undefined) return undefined;
  return isSpeedUp(result) ? other / result.value : result.value / other;
}

export function resultRow(result: Result): string {
  const { name, value, unit, baseline } = result;
  const ratio = ratioOf(result);
  const against =
    baseline && `${baseline.name}: ${baseline.value ? withUnit(baseline.value, unit) : "not run"}`;
  const shown = ratio && `${figure(ratio)}×${isSpeedUp(result) ? " faster" : ""}`;
  return `| ${[name, withUnit(value, unit), against ?? "", shown ?? ""].join(" | ")} |`;
}

/** Says how a result falls short of its target, if it does. */
export function shortfall(result: Result): string | undefined {
  const { name, value, unit, baseline, target } = result;
  const measured = baseline ? ratioOf(result) : value;
  if (!target || measured === undefined) return undefined;
  const bound =
    "atMost" in target ? target.atMost : "faster" in target ? target.faster : target.atLeast;
  if ("atMost" in target ? measured <= bound : measured >= bound) return undefined;
  const scale = baseline ? `× (${baseline.name})` : ` ${unit}`;
  return `${name}: ${figure(measured)}${scale}, for a target of ${figure(bound)}`;
}

export const tableHead = (title: string): string =>
  `\n| ${title} | Spoolhouse | Against | Ratio |\n|---|---|---|---|`;
