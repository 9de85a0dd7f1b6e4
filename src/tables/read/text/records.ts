/** Patch records in JSON. */
import { type Input, lineOf } from "../input.js";
import { type JsonTexts, recordGroups } from "./json.js";
import { LineNumbers } from "./line-numbers.js";

/** DuckDB parses the file at `largeAt` where it can, with the same result as `blocks` give. */
export function readRecords(
  blocks: AsyncIterable<JsonTexts>,
  name: string,
  largeAt?: string,
): Input {
  let lines = new LineNumbers();
  async function* groups(): Input["groups"] {
    const regular =
      largeAt &&
      (await (await import("../regular/records.js")).surveyRecords({ path: largeAt, name }));
    if (regular) lines = regular.lines;
    yield* regular ? regular.groups : recordGroups(blocks, name, lines);
  }
  return { groups: groups(), locate: (position) => lineOf(name, lines.at(position)) };
}
