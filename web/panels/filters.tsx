import { useState } from "preact/hooks";
import { PROMOTED_ATTRS } from "../../src/model/record.js";
import { getPages, urlOf } from "../api.js";
import { grouped } from "../format.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, snapshotParams } from "../state/view.js";
import { type Field, FieldFilter } from "./field-filter.js";
import { Loaded } from "./states.js";
import { TextForm } from "./text-form.js";

const MOST_FIELDS = 80;
const GROUPS = { attr: "Attributes", coord: "Coordinates", field: "Sources" };

const rank = ({ name }: Field): number => (PROMOTED_ATTRS as readonly string[]).indexOf(name) >>> 0;

/** Each name once, in its commonest kind, with the prefix that a selector needs to reach it. */
function distinctFields(rows: readonly Field[]): Field[] {
  const byName = Map.groupBy(rows, ({ name }) => name);
  const fields = [...byName.values()].flatMap((namesakes) => {
    const byScope = [...Map.groupBy(namesakes, ({ scope }) => scope).values()];
    return byScope.map((kinds) => {
      const field = kinds.reduce((a, b) => (b.patches > a.patches ? b : a));
      const isAmbiguous = byScope.length > 1 && field.scope !== "field";
      return isAmbiguous ? { ...field, name: `${field.scope}.${field.name}` } : field;
    });
  });
  return fields.sort((a, b) => rank(a) - rank(b));
}

function FieldList({ scope, rows }: { scope: Scope; rows: Field[] }) {
  const [search, setSearch] = useState("");
  const found = distinctFields(rows).filter(({ name }) => name.toLowerCase().includes(search));
  const groups = Object.entries(GROUPS).map(([group, title]) => {
    return { title, fields: found.filter((field) => field.scope === group) };
  });
  return (
    <>
      <input
        type="search"
        aria-label="Find a field"
        placeholder="Find a field"
        onInput={(event) => setSearch(event.currentTarget.value.toLowerCase())}
      />
      {found.length === 0 && <p class="muted">No fields.</p>}
      {groups
        .filter(({ fields }) => fields.length > 0)
        .map(({ title, fields }) => (
          <section key={title}>
            <h3>{title}</h3>
            {fields.slice(0, MOST_FIELDS).map((field) => (
              <FieldFilter key={field.name} scope={scope} field={field} />
            ))}
            {fields.length > MOST_FIELDS && (
              <p class="muted">{grouped(fields.length - MOST_FIELDS)} more: find them by name.</p>
            )}
          </section>
        ))}
    </>
  );
}

export function Filters({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const fields = useAnswer(urlOf("fields", snapshotParams(scope)), getPages<Field>);
  const add = ([selector = ""]: string[], form: HTMLFormElement): void => {
    if (selector) change({ selectors: [...new Set([...view.selectors, selector])] });
    form.reset();
  };
  const remove = (selector: string): void =>
    change({ selectors: view.selectors.filter((other) => other !== selector) });
  return (
    <aside class="filters" aria-label="Filters">
      <h2>Filters</h2>
      <TextForm onText={add}>
        <input aria-label="Selector" placeholder="station=ARM*" class="code" />
        <button type="submit">Add</button>
      </TextForm>
      <div class="chips">
        {view.selectors.map((selector) => (
          <button
            key={selector}
            type="button"
            class="code accent"
            aria-label={`Remove ${selector}`}
            onClick={() => remove(selector)}
          >
            <span>{selector}</span>×
          </button>
        ))}
      </div>
      <label class="choice">
        <input
          type="checkbox"
          checked={view.includeInvalid}
          onChange={() => change({ includeInvalid: !view.includeInvalid })}
        />
        Include invalid sets
      </label>
      <Loaded answer={fields} what="the fields">
        {({ rows }) => <FieldList scope={scope} rows={rows} />}
      </Loaded>
    </aside>
  );
}
