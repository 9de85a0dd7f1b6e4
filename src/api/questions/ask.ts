/** Calls a question's function with what a command, a request or Python has given. */
import { tableOf } from "../../tables/table.js";
import { ResultTable } from "../result-table.js";
import type { Given, Listeners, Question } from "./question.js";

/** The selection or the index. A question that is a plain function has none. */
type Target = object | undefined;
type Functions = Record<string, (...values: unknown[]) => unknown>;

async function valuesFor(question: Question, given: Given, listeners: Listeners) {
  question.check?.(given as never);
  async function chosen(declared: Question["options"] = {}): Promise<Given> {
    const values: Given = {};
    for (const [name, { load, listen, default: usual }] of Object.entries(declared)) {
      const value = given[name] ?? usual ?? listen?.(listeners);
      if (value === undefined) continue;
      const others = { ...given, onWarning: listeners.warn };
      values[name] = load ? await load(value as never, others as never) : value;
    }
    return values;
  }
  const [named, options] = [await chosen(question.arguments), await chosen(question.options)];
  const inOrder = Object.keys(question.arguments ?? {}).map((name) => named[name]);
  return question.prepare?.({ ...named, ...options } as never) ?? [...inOrder, options];
}

export async function ask<Answer>(
  question: Question,
  target: Target,
  given: Given,
  listeners: Listeners = {},
): Promise<Answer> {
  const { on, name } = question;
  const functions = (typeof on === "function" ? await on() : target) as Functions;
  const answer = await functions[name]!(...(await valuesFor(question, given, listeners)));
  for (const warning of question.warnings?.(answer as never) ?? []) {
    if (warning) listeners.warn?.(warning);
  }
  return answer as Answer;
}

/** The table that `tables` lays out for it if there is one, and else the declared columns of its rows. */
export async function askForTable(
  question: Question,
  target: Target,
  given: Given,
  listeners: Listeners = {},
): Promise<ResultTable> {
  const { name, result } = question;
  const { tables } = (target ?? {}) as { tables?: object };
  if (tables && name in tables) return ask(question, tables, given, listeners);
  if (!("columns" in result)) throw new Error(`The result of ${name} is not a table.`);
  const answer = await ask<object>(question, target, given, listeners);
  if (answer instanceof ResultTable) return answer;
  const rows = result.shape === "row" ? [answer] : (answer as Iterable<object>);
  return new ResultTable(async () => tableOf(result.columns, rows));
}
