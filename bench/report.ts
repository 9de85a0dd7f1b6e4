/** The table and the chart of results. */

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

/** How many times faster than DASCore, on a logarithmic scale, with a tick at each target. */
export function speedUpChart(results: readonly Result[]): string {
  const bars = results.flatMap(({ name, value, baseline, target }) =>
    baseline?.name === "DASCore" && baseline.value && target && "faster" in target
      ? [{ name, ratio: baseline.value / value, target: target.faster }]
      : [],
  );
  const x = (ratio: number): string => (300 + Math.log10(Math.max(ratio, 1)) * 150).toFixed(1);
  const bottom = 44 + bars.length * 28;
  const grid = [1, 10, 100].map(
    (ratio) =>
      `<path d="M${x(ratio)} 36V${bottom}" stroke="#d0d7de"/>` +
      `<text x="${x(ratio)}" y="${bottom + 16}" text-anchor="middle">${ratio}×</text>`,
  );
  const rows = bars.map(({ name, ratio, target }, i) => {
    const y = 44 + i * 28;
    return (
      `<text x="290" y="${y + 14}" text-anchor="end">${name}</text>` +
      `<path d="M300 ${y + 9}H${x(ratio)}" stroke="#3b7dd8" stroke-width="18"/>` +
      `<path d="M${x(target)} ${y - 3}v24" stroke="#1f2328" stroke-width="2"/>` +
      `<text x="${x(Math.max(ratio, target))}" dx="6" y="${y + 14}">${figure(ratio)}×</text>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${bottom + 28}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    '<text x="300" y="22" font-weight="bold">Times faster than DASCore (ticks mark the targets)</text>',
    ...grid,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
