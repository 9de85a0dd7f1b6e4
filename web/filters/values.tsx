/** A field's values, to be ticked, each with how many patches in view have it. */
import { useState } from "preact/hooks";
import { getJson, type Page, urlOf } from "../api.js";
import { grouped } from "../format.js";
import { Loaded } from "../panels/states.js";
import { contains, equals, escapeName, findSelector, replaced } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { selectorsInWindow, snapshotParams } from "../state/view.js";
import type { Field, FieldProps } from "./field.js";

const MOST_WITHOUT_SEARCH = 8;

/** In a condition, `*` stops at a dot. */
const anyValue = ({ name, kind }: Field): string =>
  `${escapeName(name)}=${kind === "bool" ? "true,false" : name === "condition" ? "**" : "*"}`;

function tickedIn(selectors: readonly string[], name: string) {
  const own = findSelector(selectors, name, (terms) => terms.every(({ type }) => type === "value"));
  const ticked = own?.terms.flatMap((term) => (term.type === "value" ? term.value.text : [])) ?? [];
  return { selector: own?.text, ticked };
}

interface Counts {
  counts: Map<string, number>;
  isPartial: boolean;
}

async function countsAt(url: string, signal: AbortSignal): Promise<Counts> {
  const { columns, rows, next } = await getJson<Page<Record<string, unknown>>>(url, signal);
  const name = columns![0]!.name;
  const counts = rows.flatMap((row) =>
    row[name] === null ? [] : [[`${row[name]}`, +row.count!] as const],
  );
  return { counts: new Map(counts), isPartial: next !== null };
}

export function Values({ scope, field }: FieldProps) {
  const { view, change } = scope;
  const { name } = field;
  const [search, setSearch] = useState<string>();
  const { selector, ticked } = tickedIn(view.selectors, name);
  // The counts heed all but the ticks themselves, so that more values can be ticked.
  const paramsWith = (...own: string[]) => ({
    ...snapshotParams(scope),
    select: selectorsInWindow({ ...view, selectors: replaced(view.selectors, selector, own) }),
  });
  const load = async (url: string, signal: AbortSignal): Promise<Counts> => {
    const { counts, isPartial } = await countsAt(url, signal);
    // One tick can match text, an int and a float, which are three groups. Only its selector can tell.
    for (const value of field.hasOneKind ? [] : counts.keys()) {
      const asked = urlOf("count", paramsWith(equals(name, value)));
      counts.set(value, (await getJson<{ count: number }>(asked, signal)).count);
    }
    return { counts, isPartial };
  };
  // A pattern matches only text.
  const listed = search ? [contains(name, search)] : field.hasOneKind ? [anyValue(field)] : [];
  const params = { ...paramsWith(...listed), by: name, across_sets: true };
  const answer = useAnswer(urlOf("stats", params), { load, paceMs: 400 });

  const toggle = (value: string): void => {
    const next = ticked.includes(value) ? ticked.filter((v) => v !== value) : [...ticked, value];
    const added = next.length > 0 ? [equals(name, ...next)] : [];
    change({ selectors: replaced(view.selectors, selector, added) });
  };
  const choice = ([value, count]: [string, number]) => (
    <label key={value} class="choice">
      <input type="checkbox" checked={ticked.includes(value)} onChange={() => toggle(value)} />
      <span title={value}>{value || <i>empty</i>}</span> <span class="muted">{grouped(count)}</span>
    </label>
  );
  const isLong = (answer.lastData?.counts.size ?? 0) > MOST_WITHOUT_SEARCH;
  return (
    <>
      {(isLong || search !== undefined) && (
        <input
          type="search"
          aria-label={`Find a value of ${name}`}
          placeholder="Find a value"
          onInput={(event) => setSearch(event.currentTarget.value.trim())}
        />
      )}
      <Loaded answer={answer} what="the values" isEmpty={({ counts }) => counts.size === 0}>
        {({ counts: found, isPartial }) => {
          const counts = new Map(found);
          // A tick stays in sight when nothing in view has its value.
          if (!isPartial && !search) for (const v of ticked) counts.set(v, counts.get(v) ?? 0);
          return (
            <>
              <div class="values">{[...counts].map(choice)}</div>
              {counts.size === 0 && <p class="muted">None among the patches in view.</p>}
              {isPartial && <p class="muted">These are the first {found.size}.</p>}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
