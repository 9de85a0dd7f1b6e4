/** Answers a request from the holdings. */

import type { Holding } from "../../api/types.js";
import { RowLimitError } from "../../model/answers/row-limit.js";
import { cutTo, isSameRate, joinSpans, type SampleSpan } from "../../model/fdsn/sample-spans.js";
import { CODE_NAMES, type Codes } from "../../model/fdsn/seed-codes.js";
import { type ClosedSpan, earlier, later, unionOf } from "../../model/interval.js";
import type { Nanoseconds } from "../../model/record.js";
import { compareText, compareValues } from "../../model/text-order.js";
import type { AvailabilityRequest } from "./request.js";
import { codeMatcher } from "./wildcards.js";

/** The quality or the sample rate is absent if the request merges over it. */
export interface Datasource extends Codes {
  quality: string | undefined;
  samplerate: number | undefined;
}

/** One span or, for `extent`, all of a datasource's. */
export interface AvailabilityRow {
  source: Datasource;
  earliest: Nanoseconds;
  latest: Nanoseconds;
  updated: Nanoseconds;
  spans: number;
}

interface Channel {
  source: Datasource;
  windows: ClosedSpan[];
  spans: SampleSpan[];
}

function matchingChannels(
  holdings: readonly Holding[],
  { selections, merge, quality: qualities }: AvailabilityRequest,
  maxRows: number,
): Channel[] {
  const wanted = selections.map(({ start, end, ...lists }) => ({
    start,
    end,
    matchers: CODE_NAMES.map((name) => codeMatcher(lists[name])),
  }));
  const hasQuality = codeMatcher(qualities);
  const channels = new Map<string, Channel[]>();
  let total = 0;
  for (const holding of holdings.filter(({ quality }) => hasQuality(quality))) {
    const { network, location, channel, rate, spans } = holding;
    const quality = merge.includes("quality") ? undefined : holding.quality;
    const samplerate = merge.includes("samplerate") ? undefined : rate;
    for (const station of holding.stations) {
      const codes = [network, station, location, channel];
      const windows = wanted.filter(({ matchers }) => matchers.every((is, i) => is(codes[i]!)));
      if (windows.length === 0) continue;
      total += spans.length;
      if (total > maxRows) throw new RowLimitError(maxRows);
      const id = [...codes, quality].join(" ");
      const alike = channels.get(id) ?? [];
      let found = alike.find(({ source }) => isSameRate(source.samplerate ?? rate, rate));
      if (!found) {
        const source = { network, station, location, channel, quality, samplerate };
        found = { source, windows: unionOf(windows), spans: [] };
        channels.set(id, [...alike, found]);
      }
      for (const span of spans) found.spans.push(span);
    }
  }
  return [...channels.values()].flat();
}

function rowsOf({ source, windows, spans }: Channel, request: AvailabilityRequest) {
  const rule = { overlap: request.merge.includes("overlap"), gap: Number(request.mergeGaps) };
  const rows = joinSpans(spans, rule)
    .flatMap((span) => cutTo(windows, span))
    .map(({ period: _, ...times }): AvailabilityRow => ({ source, ...times, spans: 1 }));
  if (request.method === "query" || rows.length === 0) return rows;
  const extent = rows.reduce((all, row) => ({
    source,
    earliest: earlier(all.earliest, row.earliest),
    latest: later(all.latest, row.latest),
    updated: later(all.updated, row.updated),
    spans: all.spans + 1,
  }));
  return [extent];
}

type Order = (a: AvailabilityRow, b: AvailabilityRow) => number;

const byCodes: Order = ({ source: a }, { source: b }) => {
  const name = CODE_NAMES.find((name) => a[name] !== b[name]);
  return name ? compareText(a[name], b[name]) : 0;
};

const usualOrder: Order = (a, b) =>
  byCodes(a, b) ||
  compareValues(a.earliest, b.earliest) ||
  compareValues(a.latest, b.latest) ||
  compareText(a.source.quality ?? "", b.source.quality ?? "") ||
  (a.source.samplerate ?? 0) - (b.source.samplerate ?? 0);

const FIRST_BY: Partial<Record<string, Order>> = {
  latestupdate: (a, b) => compareValues(a.updated, b.updated),
  latestupdate_desc: (a, b) => compareValues(b.updated, a.updated),
  timespancount: (a, b) => a.spans - b.spans,
  timespancount_desc: (a, b) => b.spans - a.spans,
};

export function availabilityRows(
  holdings: readonly Holding[],
  request: AvailabilityRequest,
  maxRows: number,
): AvailabilityRow[] {
  const rows: AvailabilityRow[] = [];
  for (const channel of matchingChannels(holdings, request, maxRows)) {
    for (const row of rowsOf(channel, request)) rows.push(row);
    if (rows.length > maxRows) throw new RowLimitError(maxRows);
  }
  const first = FIRST_BY[request.orderBy];
  return rows.sort((a, b) => first?.(a, b) || usualOrder(a, b)).slice(0, request.limit);
}
