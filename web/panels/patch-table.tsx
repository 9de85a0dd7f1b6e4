import { useRef } from "preact/hooks";
import { PROMOTED_ATTRS } from "../../src/model/stream-attrs.js";
import type { Totals } from "../../src/serve/routes/views.js";
import { formatBytes } from "../../src/wording.js";
import { getJson, getPages, type Page, type Params, urlOf } from "../api.js";
import type { SetRow } from "../sets/set.js";
import { selectedNames } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { pinParams, type Scope } from "../state/view.js";
import { NoPatches } from "./no-patches.js";
import { attrText, hasId, idOf, type Patch, valueText } from "./patch.js";
import { hasNoRows, Loaded } from "./states.js";
import { type Column, Table } from "./table.js";

export const TABLE_PACE_MS = 400;

const isPromoted = (name: string): boolean => (PROMOTED_ATTRS as readonly string[]).includes(name);

const attrColumn = (name: string): Column<Patch> => [
  name,
  ({ attrs }) => Object.hasOwn(attrs, name) && attrText(attrs[name]),
];

const TIMES: Column<Patch>[] = [
  ["first sample", ({ coords: { time } }) => time && valueText(time.kind, time.min)],
  ["last sample", ({ coords: { time } }) => time && valueText(time.kind, time.max)],
];

const OTHERS: Column<Patch>[] = [
  ...PROMOTED_ATTRS.map(attrColumn),
  ["set", (patch) => patch.set],
  ["condition", (patch) => patch.condition],
  ["shape", (patch) => patch.shape?.join(" × ")],
  ["size", ({ size_bytes }) => size_bytes !== undefined && formatBytes(size_bytes)],
];

interface PatchPage extends Page<Patch> {
  /** Less than was asked for if there are not so many pages. */
  number: number;
  invalidSets: string[];
}

function Rows({ scope: { view, change }, page }: { scope: Scope; page: PatchPage }) {
  const isInvalid = ({ set }: Patch): boolean => page.invalidSets.includes(set!);
  const source = (patch: Patch) => (
    <button
      type="button"
      class="link"
      title={patch.source_path}
      onClick={() => change({ patch: idOf(patch) })}
    >
      <bdi>{patch.source_path}</bdi>
    </button>
  );
  const status = (patch: Patch) =>
    isInvalid(patch) ? (
      <span class="badge">invalid</span>
    ) : (
      patch.correction_ids && <span class="badge good">corrected</span>
    );
  const selected = selectedNames(view.selectors).filter((name) => !isPromoted(name));
  return (
    <Table
      label="Patches"
      columns={[
        ["source", source],
        ...TIMES,
        ["status", status],
        ...selected.map(attrColumn),
        ...OTHERS,
      ]}
      rows={page.rows}
      rowProps={(patch) => ({
        class: isInvalid(patch) ? "invalid" : "",
        "aria-current": hasId(patch, view.patch),
      })}
    />
  );
}

/** Cursors lead only forwards, so each is kept, and a page is reached from the nearest before it. */
async function turnTo(number: number, first: string, cursors: string[], signal: AbortSignal) {
  for (let at = Math.min(number, cursors.length + 1); ; at++) {
    const url = at === 1 ? first : `${first}&cursor=${cursors[at - 2]}`;
    const page = await getJson<Page<Patch>>(url, signal);
    if (page.next !== null) cursors[at - 1] = page.next;
    if (page.next === null || at === number) return { ...page, number: at };
  }
}

async function invalidSetsOf({ view, pin }: Scope, signal: AbortSignal): Promise<string[]> {
  if (!view.includeInvalid) return [];
  const { rows } = await getPages<SetRow>(urlOf("sets", pinParams(pin)), signal, Infinity);
  return rows.filter(({ status }) => status === "invalid").map(({ name }) => name);
}

interface PatchTableProps {
  scope: Scope;
  params: Params;
  totals: Totals | undefined;
}

export function PatchTable({ scope, params, totals }: PatchTableProps) {
  const first = urlOf("patches", params);
  const trail = useRef({ first, cursors: [] as string[] });
  if (trail.current.first !== first) trail.current = { first, cursors: [] };
  const load = async (_: string, signal: AbortSignal): Promise<PatchPage> => ({
    ...(await turnTo(scope.view.page, first, trail.current.cursors, signal)),
    invalidSets: await invalidSetsOf(scope, signal),
  });
  const answer = useAnswer(`${first}&page=${scope.view.page}`, { load, paceMs: TABLE_PACE_MS });
  const turn = (title: string, page: number | false) => (
    <button type="button" aria-disabled={!page} onClick={() => page && scope.change({ page })}>
      {title}
    </button>
  );
  return (
    <Loaded answer={answer} what="the patches" isEmpty={hasNoRows}>
      {(page) =>
        page.rows.length === 0 ? (
          totals && <NoPatches scope={scope} totals={totals} />
        ) : (
          <>
            <Rows key={page.number} scope={scope} page={page} />
            {(page.next !== null || page.number > 1) && (
              <nav class="pager" aria-label="Pages">
                <span class="muted">Page {page.number}</span>
                <span class="joined">
                  {turn("Previous", page.number > 1 && page.number - 1)}
                  {turn("Next", page.next !== null && page.number + 1)}
                </span>
              </nav>
            )}
          </>
        )
      }
    </Loaded>
  );
}
