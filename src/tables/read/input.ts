import type { RecordInput } from "../../encode/record.js";
import { invalidInput, type SpoolhouseError } from "../../errors.js";
import { formatBytes } from "../../wording.js";

/** Records on their way into a batch, not yet checked. */
export interface Input {
  groups: AsyncIterable<RecordInput[]>;
  /** Names the record at a position, from 0. */
  locate(position: number): string;
}

/** For one JSON record, or one row of a CSV file. */
export const MAX_RECORD_BYTES = 8 * 2 ** 20;

export const lineOf = (name: string, line: number): string => `${name}, line ${line}`;

export function tooLong(place: string, advice: string): SpoolhouseError {
  const limit = formatBytes(MAX_RECORD_BYTES);
  return invalidInput(`${place}: the record is longer than the limit of ${limit}. ${advice}`);
}
