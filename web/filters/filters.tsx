import { useState } from "preact/hooks";
import { getPages, urlOf } from "../api.js";
import { grouped } from "../format.js";
import { CableMap } from "../map/cable-map.js";
import { Loaded } from "../panels/states.js";
import { useAnswer } from "../state/use-answer.js";
import { PHONE, useMedia } from "../state/use-media.js";
import { type Scope, snapshotParams } from "../state/view.js";
import { distinctFields, type Field, type FieldRow } from "./field.js";
import { FieldFilter } from "./field-filter.js";
import { SelectorBox } from "./selector-box.js";

const MOST_FIELDS = 80;
const GROUPS = { attr: "Attributes", coord: "Coordinates", geometry: "Geometry", field: "Sources" };

function FieldList({ scope }: { scope: Scope }) {
  const answer = useAnswer(urlOf("fields", snapshotParams(scope)), { load: getPages<FieldRow> });
  // Both are kept here, so that they outlast the loading of another version.
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const group = (title: string, fields: Field[]) => (
    <section key={title}>
      <h3>{title}</h3>
      {fields.slice(0, MOST_FIELDS).map((field) => (
        <FieldFilter
          key={field.name}
          scope={scope}
          field={field}
          isOpen={opened.get(field.name)}
          setOpen={(isOpen) => setOpened((before) => new Map(before).set(field.name, isOpen))}
        />
      ))}
      {fields.length > MOST_FIELDS && (
        <p class="muted">{grouped(fields.length - MOST_FIELDS)} more: find them by name.</p>
      )}
    </section>
  );
  return (
    <>
      <input
        type="search"
        aria-label="Find a field"
        placeholder="Find a field"
        onInput={(event) => setSearch(event.currentTarget.value.trim().toLowerCase())}
      />
      <Loaded answer={answer} what="the fields">
        {({ rows }) => {
          const found = distinctFields(rows).filter((f) => f.name.toLowerCase().includes(search));
          if (found.length === 0) return <p class="muted">No fields.</p>;
          return Object.entries(GROUPS).map(([name, title]) => {
            const fields = found.filter((field) => field.scope === name);
            return fields.length > 0 && group(title, fields);
          });
        }}
      </Loaded>
    </>
  );
}

export function Filters({ scope }: { scope: Scope }) {
  const { view, change } = scope;
  const isPhone = useMedia(PHONE);
  const [showsFields, setShowsFields] = useState(false);
  return (
    <aside class="filters" aria-label="Filters">
      <h2>Filters</h2>
      <SelectorBox scope={scope} />
      <label class="choice">
        <input
          type="checkbox"
          checked={view.includeInvalid}
          onChange={() => change({ includeInvalid: !view.includeInvalid })}
        />
        Include invalid sets
      </label>
      {isPhone && (
        <button
          type="button"
          aria-expanded={showsFields}
          onClick={() => setShowsFields(!showsFields)}
        >
          {showsFields ? "Hide the fields" : "Choose from the fields"}
        </button>
      )}
      {(showsFields || !isPhone) && <CableMap scope={scope} />}
      {(showsFields || !isPhone) && <FieldList scope={scope} />}
    </aside>
  );
}
