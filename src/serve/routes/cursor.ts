/** A cursor carries all that the next page needs, so any server of the index can give it. */
import { invalidInput } from "../../errors.js";

export interface Cursor {
  version: number;
  /** The key of the request, so that the cursor cannot be used with another. */
  key: string;
  /** Where the last page ended, in terms that the route chooses. Routes must check it. */
  after: unknown;
}

export const badCursor = (): Error =>
  invalidInput(
    "The cursor does not belong to this request. Pass the `next` of the page before, with the " +
      "same parameters, or start again without one.",
  );

export const writeCursor = ({ version, key, after }: Cursor): string =>
  Buffer.from(JSON.stringify([version, key, after])).toString("base64url");

export function readCursor(text: string): Cursor {
  try {
    const [version, key, after] = JSON.parse(Buffer.from(text, "base64url").toString());
    if (Number.isSafeInteger(version) && typeof key === "string") return { version, key, after };
  } catch {
    // Refused below, as any other bad cursor is.
  }
  throw badCursor();
}

export function offsetOf(after: unknown = 0): number {
  if (Number.isSafeInteger(after) && (after as number) >= 0) return after as number;
  throw badCursor();
}
