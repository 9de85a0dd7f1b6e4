import { queryRows } from "../../engine/duckdb.js";
import { SQL } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { compareText } from "../../model/text-order.js";
import type { Query, Resolved } from "../query.js";
import { filteredSql } from "../select.js";
import { parseSelector } from "../selectors/parse.js";

/** One node of the tree of conditions. */
export interface ConditionNode {
  condition: string;
  /** Null at the top of the tree. */
  parent: string | null;
  /** The observations of this condition and of all below it. */
  count: number;
  /** Those that name exactly this condition. */
  own_count: number;
  /** Its share, from 0 to 1, of the counts of itself and its siblings. */
  share: number;
}

/** Narrows a query to the observations that `listConditions` counts. */
export function observationsOf(query: Query): Query {
  if (query.limit !== undefined) throw invalidInput("Conditions cannot be counted with a limit.");
  return { ...query, selectors: [...query.selectors, parseSelector("condition=**")] };
}

/** The conditions of the matching observations: each node, then its children in order of name. */
export async function listConditions({ perIndex }: Resolved): Promise<ConditionNode[]> {
  const counts: [string, number][] = [];
  for (const filtered of perIndex) {
    const sql = SQL`SELECT condition, count(*) AS count FROM (${filteredSql(filtered, ["condition"])})
      GROUP BY condition`;
    for (const row of await queryRows<{ condition: string; count: bigint }>(filtered.store, sql)) {
      counts.push([row.condition, Number(row.count)]);
    }
  }
  return conditionTree(counts);
}

function parentOf(condition: string): string | null {
  const dot = condition.lastIndexOf(".");
  return dot < 0 ? null : condition.slice(0, dot);
}

/** A dot must sort first, or `qc-old` would come between `qc` and `qc.noise`. */
const treeOrder = (a: ConditionNode, b: ConditionNode) =>
  compareText(a.condition.replaceAll(".", "\0"), b.condition.replaceAll(".", "\0"));

function conditionTree(counts: Iterable<[condition: string, count: number]>): ConditionNode[] {
  const nodes = new Map<string, ConditionNode>();
  const amongChildren = new Map<string | null, number>();
  for (const [observed, count] of counts) {
    for (let name: string | null = observed; name !== null; name = parentOf(name)) {
      const parent = parentOf(name);
      const node = nodes.get(name) ?? { condition: name, parent, count: 0, own_count: 0, share: 0 };
      node.count += count;
      if (name === observed) node.own_count += count;
      nodes.set(name, node);
      amongChildren.set(parent, (amongChildren.get(parent) ?? 0) + count);
    }
  }
  return [...nodes.values()]
    .map((node) => ({ ...node, share: node.count / amongChildren.get(node.parent)! }))
    .sort(treeOrder);
}
