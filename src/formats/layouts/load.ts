import { readFileSync, statSync } from "node:fs";
import { parse } from "node:path";
import { invalidInput, messageOf } from "../../errors.js";
import { formatBytes, quoted } from "../../wording.js";
import { checkedDocument } from "./check.js";
import type { Layout, LayoutDocument } from "./schema.js";
import { SHIPPED_LAYOUTS } from "./shipped.js";

/** Every reader of an index loads its layouts. */
const MAX_LAYOUT_BYTES = 65_536;

export interface LayoutOptions {
  /**
   * Describe files that do not describe themselves. Each is a shipped layout's name, the path of a JSON
   * file, or what such a file holds. The index remembers them, for the archive or for the folder in
   * `under`; "" forgets those that it has.
   */
  layouts?: readonly (string | LayoutDocument)[];
}

export function loadLayouts({ layouts = [] }: LayoutOptions): Layout[] {
  return [layouts].flat().flatMap((given) => (given === "" ? [] : loadLayout(given)));
}

/** Takes a shipped layout's name, the path of a JSON file, or what such a file holds. */
export function loadLayout(given: string | LayoutDocument): Layout {
  if (typeof given !== "string") return checked("The layout", "layout", () => given);
  const shipped = SHIPPED_LAYOUTS.find(({ name }) => name === given.toLowerCase());
  if (shipped) return shipped;
  const stats = statSync(given, { throwIfNoEntry: false });
  if (!stats?.isFile()) {
    const names = SHIPPED_LAYOUTS.map(({ name }) => name).join(", ");
    throw invalidInput(`${quoted(given)} is neither a file nor one of the layouts ${names}.`);
  }
  return checked(`The layout ${given}`, parse(given).name, () => {
    checkSize(stats.size);
    return parsedJson(readFileSync(given));
  });
}

function checked(subject: string, name: string, read: () => unknown): Layout {
  try {
    const { $schema: _, ...layout } = checkedDocument(read());
    checkSize(JSON.stringify(layout).length);
    return Object.assign({ name }, layout, { name: layout.name ?? name });
  } catch (error) {
    throw invalidInput(`${subject} cannot be used: ${messageOf(error)}.`);
  }
}

function checkSize(bytes: number): void {
  if (bytes > MAX_LAYOUT_BYTES) throw new Error(`it is over ${formatBytes(MAX_LAYOUT_BYTES)}`);
}

function parsedJson(bytes: Buffer): unknown {
  // PowerShell saves UTF-16. The decoder drops a byte-order mark.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    const lineOf = (_: string, at: string) => `line ${text.slice(0, +at).split("\n").length}`;
    throw new Error(`it is not JSON (${messageOf(error).replace(/position (\d+).*/, lineOf)})`);
  }
}
