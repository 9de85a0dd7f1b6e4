/** The status of lines, as Prometheus metrics. */
import { Gauge, Registry } from "prom-client";
import type { LineStatus } from "../sessions/status.js";
import { streamLabels } from "../sessions/streams/labels.js";
import { attrValue } from "../sessions/streams/streams.js";

const LABEL_ATTRS = ["network", "station", "channel", "data_type", "set"];

const GAUGES: [name: string, help: string, value: (row: LineStatus) => number | null][] = [
  [
    "last_sample_timestamp_seconds",
    "The time of the line's last sample.",
    (row) => Number(row.last_sample / 1000n) / 1e6,
  ],
  ["age_seconds", "How long ago that was.", (row) => Number(row.age) / 1e9],
  [
    "stale",
    "1 if that is longer than max_age.",
    (row) => (row.stale === null ? null : Number(row.stale)),
  ],
];

function labelsOf(rows: readonly LineStatus[]): Record<string, string>[] {
  return streamLabels(rows.map(({ stream }) => stream)).map((line, i) => {
    const { attrs } = rows[i]!.stream;
    const own = LABEL_ATTRS.flatMap((attr) =>
      attrs[attr] === undefined ? [] : [[attr, String(attrValue(attrs[attr]))]],
    );
    return { line, ...Object.fromEntries(own) };
  });
}

export function metricsText(rows: readonly LineStatus[]): Promise<string> {
  const registers = [new Registry()];
  const total = { name: "spoolhouse_lines", help: "How many lines of recording match.", registers };
  new Gauge(total).set(rows.length);
  const labels = labelsOf(rows);
  const labelNames = ["line", ...LABEL_ATTRS];
  for (const [name, help, valueOfRow] of GAUGES) {
    const gauge = new Gauge({ name: `spoolhouse_line_${name}`, help, labelNames, registers });
    for (const [i, row] of rows.entries()) {
      const value = valueOfRow(row);
      if (value !== null) gauge.set(labels[i]!, value);
    }
  }
  return registers[0]!.metrics();
}
