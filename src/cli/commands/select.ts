import { count, explain, patches, pathBatches } from "../../api/questions/patches.js";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import type { Actions, Invocation } from "../action.js";
import { print } from "../output.js";

async function* pathLines(groups: AsyncIterable<string[]>): AsyncIterable<string> {
  for await (const paths of groups) {
    const broken = paths.find((path) => /[\r\n]/.test(path));
    if (broken) {
      throw invalidInput(`The path ${quoted(broken)} is not one line. Use --format jsonl.`);
    }
    yield paths.map((path) => `${path}\n`).join("");
  }
}

async function select(command: Invocation<unknown, { count?: boolean; explain?: boolean }>) {
  const { given } = command;
  const wantsPaths = given.format === "paths";
  if (given.explain) {
    if (wantsPaths) throw invalidInput("--explain gives no paths. Leave out one.");
    return command.answer(explain);
  }
  if (given.count) return print([`${await command.ask({}, count)}\n`], given);
  if (wantsPaths) return print(pathLines(await command.ask({}, pathBatches)), given);
  return command.answer();
}

export const SELECT_ACTIONS: Actions = [[patches, select]];
