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

export function resultRow({ name, value, unit, baseline, target }: Result): string {
  const other = baseline?.value;
  const isSpeedUp = target !== undefined && "faster" in target;
  const ratio = other === undefined ? undefined : isSpeedUp ? other / value : value / other;
  let goal = "";
  if (target) {
    const scale = baseline ? "×" : ` ${unit}`;
    const [word, bound] =
      "atMost" in target
        ? ["most", target.atMost]
        : ["least", isSpeedUp ? target.faster : target.atLeast];
    goal = isSpeedUp ? `${bound}× faster` : `at ${word} ${figure(bound)}${scale}`;
    const measured = baseline ? ratio : value;
    const met = word === "least" ? measured! >= bound : measured! <= bound;
    if (measured !== undefined) goal += met ? ": met" : ": **missed**";
  }
  const against = baseline && `${baseline.name}: ${other ? withUnit(other, unit) : "not run"}`;
  const shown = ratio && `${figure(ratio)}×${isSpeedUp ? " faster" : ""}`;
  return `| ${[name, withUnit(value, unit), against ?? "", shown ?? "", goal].join(" | ")} |`;
}

export const tableHead = (title: string): string =>
  `\n| ${title} | Spoolhouse | Against | Ratio | Target |\n|---|---|---|---|---|`;
