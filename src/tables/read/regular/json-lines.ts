/** JSON Lines as programs write them: an object a line, with its keys in a steady order. */
import { sqlName, sqlText } from "../../../engine/sql.js";
import { membersOf, unquoted } from "../text/json-syntax.js";
import type { SqlType } from "./scan.js";
import { literal } from "./spellings.js";
import { type Grammar, MAX_COLUMNS, type SurveyedColumn } from "./survey.js";

/** An object, by its keys as the file spells them, in their order. */
type Branch = Map<string, Branch | SurveyedColumn>;

/** What a kind of file holds at each path of keys. */
export interface JsonLayout {
  /** Whether the members of this value are columns of their own. */
  isBranch(path: readonly string[], value: string): boolean;
  /** Undefined if the path can have none. */
  newColumn(path: readonly string[]): SurveyedColumn | undefined;
  /** A key that the object at this path cannot do without. */
  neededKey?(path: readonly string[]): string | undefined;
}

/** Puts the keys that `order` lists into that order, in the places that they have. */
function reorder(branch: Branch, order: readonly string[]): void {
  const [before, listed] = [new Map(branch), new Set(order)];
  let next = 0;
  const keys = [...branch.keys()].map((key) => (listed.has(key) ? order[next++]! : key));
  branch.clear();
  for (const key of keys) branch.set(key, before.get(key)!);
}

const isOptional = (node: Branch | SurveyedColumn): boolean =>
  node instanceof Map ? [...node.values()].every(isOptional) : node.hasGaps;

export class JsonGrammar implements Grammar {
  readonly columns: SurveyedColumn[] = [];
  /** Of each column. */
  readonly paths: string[][] = [];
  readonly #root: Branch = new Map();
  readonly #layout: JsonLayout;
  readonly #isCell = new Map<string, RegExp>();

  constructor(layout: JsonLayout) {
    this.#layout = layout;
  }

  cellsOf(line: string): ReturnType<Grammar["cellsOf"]> {
    const text = line.replace(/\r?\n$/, "");
    if (/^ *$/.test(text)) return "none";
    // Our patterns allow no more than Python's space after each comma and colon.
    if (/[\r\t]/.test(text)) return undefined;
    const cells = new Map<SurveyedColumn, string>();
    return this.#gather(text, this.#root, [], cells) ? cells : undefined;
  }

  #gather(text: string, branch: Branch, above: string[], cells: Map<SurveyedColumn, string>) {
    const members = membersOf(text);
    if (!members || members.length > MAX_COLUMNS) return false;
    const keys = members.map(([key]) => key);
    const needed = this.#layout.neededKey?.(above);
    if (new Set(keys).size < keys.length || (needed && !keys.includes(needed))) return false;
    for (const [key, value] of members) {
      const path = [...above, unquoted(key)];
      const node = branch.get(key) ?? this.#newNode(branch, key, path, value);
      if (!node) return false;
      if (node instanceof Map) {
        if (!this.#gather(value, node, path, cells)) return false;
      } else if (this.#fits(node, value)) cells.set(node, value);
      else return false;
    }
    reorder(branch, keys);
    return true;
  }

  #fits({ anyCell }: SurveyedColumn, value: string): boolean {
    if (!this.#isCell.has(anyCell)) this.#isCell.set(anyCell, new RegExp(`^(?:${anyCell})$`));
    return this.#isCell.get(anyCell)!.test(value);
  }

  #newNode(branch: Branch, key: string, path: string[], value: string) {
    // DuckDB's names ignore letter case.
    const name = path.at(-1)!.toLowerCase();
    const isTaken = [...branch.keys()].some((other) => unquoted(other).toLowerCase() === name);
    if (isTaken || /^$|\p{Cc}/u.test(name)) return undefined;
    const node = this.#layout.isBranch(path, value) ? new Map() : this.#layout.newColumn(path);
    if (node) branch.set(key, node);
    if (node && !(node instanceof Map)) {
      this.columns.push(node);
      this.paths.push(path);
    }
    return node;
  }

  pattern(captured: SurveyedColumn[]): string {
    const object = (branch: Branch, above: string[]): string => {
      const members = [...branch].map(([key, node]) => {
        const path = [...above, unquoted(key)];
        const value = node instanceof Map ? object(node, path) : node.pattern(captured);
        const member = String.raw`${literal(key)}: ?${value}(?:, ?(?=")|(?=\}))`;
        const mayLack = isOptional(node) && key !== this.#layout.neededKey?.(above);
        return mayLack ? `(?:${member})?` : member;
      });
      return String.raw`\{${members.join("")}\}`;
    };
    return String.raw`${object(this.#root, [])}(?:\r?\n|$)`;
  }

  /** Selects the columns that have a type, each under its number. */
  query(types: readonly (SqlType | undefined)[], source: string): string {
    const fieldsOf = (branch: Branch): [name: string, type: string][] =>
      [...branch].flatMap(([key, node]) => {
        const type = node instanceof Map ? structOf(node) : types[this.columns.indexOf(node)];
        return type ? [[unquoted(key), type]] : [];
      });
    const structOf = (branch: Branch): string | undefined => {
      const fields = fieldsOf(branch).map(([name, type]) => `${sqlName(name)} ${type}`);
      return fields.length > 0 ? `STRUCT(${fields.join(", ")})` : undefined;
    };
    const fields = fieldsOf(this.#root).map(([name, type]) => `${sqlText(name)}: ${sqlText(type)}`);
    const wanted = types.flatMap((type, i) => {
      const cast = type === "JSON" ? "::VARCHAR" : "";
      return type ? `lines.${this.paths[i]!.map(sqlName).join(".")}${cast} AS "${i}"` : [];
    });
    return `SELECT ${wanted.join(", ") || "true"} FROM read_json(${source}, records = true,
      format = 'newline_delimited', columns = {${fields.join(", ") || "unread: 'JSON'"}}) AS lines`;
  }
}
