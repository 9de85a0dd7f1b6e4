/** What a command does once its line has been read. */
import type { Index } from "../api/index.js";
import type { AccessOptions } from "../api/options.js";
import type { Given, Listeners, Question } from "../api/questions/question.js";
import type { ResultTable } from "../api/result-table.js";
import type { Selection } from "../api/selection.js";
import { counted } from "../wording.js";
import { type OutputOptions, printTable, warn } from "./output.js";
import { withProgress } from "./progress.js";

/** A command that is running. */
export class Invocation<Target = unknown, Flags = object> {
  constructor(
    readonly question: Question,
    /** The selection or the index that the command line names. */
    readonly target: Target,
    /** The arguments and options, under the library's names. */
    readonly given: Flags & OutputOptions,
  ) {}

  /** Asks the command's question or another, and shows its warnings and progress. */
  async ask<Answer>(changes: Given = {}, question = this.question): Promise<Answer> {
    const { ask } = await import("../api/questions/ask.js");
    const asking = (progress?: Listeners["progress"]) =>
      ask<Answer>(
        question,
        this.target as object,
        { ...this.given, ...changes },
        { warn, progress },
      );
    const labels = question.options?.onProgress?.progress;
    if (!labels || changes.onProgress) return asking();
    return withProgress((report) =>
      asking((done, total) => {
        const ofAll = total === undefined ? "" : `${done.toLocaleString("en-US")} of `;
        report(`${labels.title}: ${ofAll}${counted(total ?? done, labels.unit)}`);
      }),
    );
  }

  async table(question = this.question): Promise<ResultTable> {
    const { askForTable } = await import("../api/questions/ask.js");
    return askForTable(question, this.target as object, this.given as Given, { warn });
  }

  /** What a command does unless it has an action of its own. */
  async answer(question = this.question): Promise<void> {
    if ("columns" in question.result) return printTable(await this.table(question), this.given);
    const result = await this.ask<never>({}, question);
    const said = await question.command?.says?.(result, this.given as never);
    if (said !== undefined) return console.log(said);
    const { jsonValue } = await import("../model/json.js");
    console.log(JSON.stringify(result, (_, value) => jsonValue(value), 2));
  }
}

/** For the commands that do more than print their question's answer. */
export type Actions = [Question, (invocation: never) => Promise<void>][];

export async function withIndex<T>(
  location: string,
  options: AccessOptions & { create?: boolean },
  work: (index: Index) => Promise<T>,
): Promise<T> {
  const { openIndex } = await import("../api/index.js");
  const index = await openIndex(location, options);
  try {
    return await work(index);
  } finally {
    await index.close();
  }
}

export interface Narrowing extends AccessOptions {
  selectors: string[];
  asOf?: string;
  includeInvalid?: boolean;
  uncorrected?: boolean;
  limit?: number;
  maxSamples?: number;
  also?: string[];
}

export function withSelection<T>(
  index: Index,
  narrowing: Narrowing,
  work: (selection: Selection) => Promise<T>,
): Promise<T> {
  const { selectors, asOf, includeInvalid, uncorrected, limit, maxSamples, also = [] } = narrowing;
  let selection = index.select(...selectors);
  if (asOf !== undefined) selection = selection.asOf(asOf);
  if (includeInvalid) selection = selection.includeInvalid();
  if (uncorrected) selection = selection.uncorrected();
  if (limit !== undefined) selection = selection.limit(limit);
  if (maxSamples !== undefined) selection = selection.maxSamples(maxSamples);
  const addOthers = (soFar: Selection, [next, ...rest]: string[]): Promise<T> =>
    next === undefined
      ? work(soFar)
      : withIndex(next, narrowing, (other) => addOthers(soFar.also(other), rest));
  return addOthers(selection, also);
}
