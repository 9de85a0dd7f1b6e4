/** Joins patches, and the runs that the log has of whole parts, into spans by code and sample rate. */
import { type EndPatch, RUN_JITTER, type SummaryRun } from "../../encode/runs/run-summary.js";
import type { PartEntry } from "../../encode/summary.js";
import {
  addSpan,
  CONTIGUOUS,
  isSameRate,
  type JoinedSpans,
  periodOf,
  type SampleSpan,
} from "../../model/fdsn/sample-spans.js";
import { type Codes, codesOf, type PatchCodes } from "../../model/fdsn/seed-codes.js";
import type { Value } from "../../model/types.js";

/** The unbroken spans of samples that have the same codes and rate. */
export interface Holding extends PatchCodes {
  /** In hertz; 0 for lone samples. */
  rate: number;
  spans: SampleSpan[];
}

/** The values that decide the codes, in the order of their keys. */
type CodeValues = readonly (Value | null)[];

export interface CodedRun {
  part: PartEntry;
  run: SummaryRun;
  codes: CodeValues;
}

interface Growing extends JoinedSpans {
  holding: Holding;
  /** The summarised runs that may not have ended. */
  unended: CodedRun[];
}

/** A tree by the values that decide the codes, which is quicker than making a key for each row. */
interface Branch {
  next: Map<Value | null, Branch>;
  rates: Growing[];
}

const newBranch = (): Branch => ({ next: new Map(), rates: [] });

const rateOf = (period: number): number => (period === 0 ? 0 : 1e9 / period);

const periodOfPatch = ({ min, max, step, count }: EndPatch): number =>
  periodOf(Number(max - min), Number(step), Number(count));

/** Takes them in order of their starts. */
export class HoldingGatherer {
  readonly holdings: Holding[] = [];
  /**
   * Parts that must be read row by row, because their patches might join differently from their
   * summarised runs.
   */
  readonly contested = new Set<PartEntry>();
  readonly #codesFrom: (codes: CodeValues) => PatchCodes;
  readonly #root = newBranch();
  #spans = 0;
  #stations = 0;

  constructor(codeKeys: readonly string[], defaults: Codes) {
    this.#codesFrom = (codes) => codesOf((key) => codes[codeKeys.indexOf(key)] ?? null, defaults);
  }

  /** The number of spans, or of stations if there are more. */
  get size(): number {
    return Math.max(this.#spans, this.#stations);
  }

  addPatch(codes: CodeValues, span: SampleSpan): void {
    this.#add(this.#growing(this.#branch(codes), codes, rateOf(span.period)), span);
  }

  addRun(coded: CodedRun): void {
    const { first, last, indexedNs, isRegular } = coded.run;
    const branch = this.#branch(coded.codes);
    const rate = rateOf(periodOfPatch(first));
    const growing = this.#growing(branch, coded.codes, rate);
    const overlaps = ({ latest, period }: SampleSpan) => Number(first.min - latest) < period / 2;
    const isBorderline = ({ holding }: Growing): boolean =>
      isSameRate(holding.rate, rate * (1 - 2 * RUN_JITTER)) !==
      isSameRate(holding.rate, rate * (1 + 2 * RUN_JITTER));
    const isPlain = isRegular && !growing.open.some(overlaps) && !branch.rates.some(isBorderline);
    const period = periodOfPatch(last);
    this.#add(growing, { earliest: first.min, latest: last.max, period, updated: indexedNs });
    if (isPlain) growing.unended.push(coded);
    else this.contested.add(coded.part);
  }

  #branch(codes: CodeValues): Branch {
    let branch = this.#root;
    for (const value of codes) {
      branch = branch.next.get(value) ?? branch.next.set(value, newBranch()).get(value)!;
    }
    return branch;
  }

  #growing({ rates }: Branch, codes: CodeValues, rate: number): Growing {
    const known = rates.find(({ holding }) => isSameRate(holding.rate, rate));
    if (known) return known;
    const holding = { ...this.#codesFrom(codes), rate: Number(rate.toPrecision(6)), spans: [] };
    const growing = { holding, spans: holding.spans, open: [], unended: [] };
    rates.push(growing);
    this.holdings.push(holding);
    this.#stations += holding.stations.length;
    return growing;
  }

  #add(growing: Growing, span: SampleSpan): void {
    for (const { part, run } of growing.unended.splice(0)) {
      if (span.earliest <= run.last.max) this.contested.add(part);
    }
    const before = growing.spans.length;
    addSpan(growing, span, CONTIGUOUS);
    this.#spans += growing.spans.length - before;
  }
}
