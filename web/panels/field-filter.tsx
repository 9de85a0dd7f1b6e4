/** The control that suits one field: its values, a range or a pattern. */
import { useState } from "preact/hooks";
import { type Page, urlOf } from "../api.js";
import { grouped, shortTime } from "../format.js";
import { escapeValue, termsOf, without, withTerms } from "../state/selectors.js";
import { useAnswer } from "../state/use-answer.js";
import { type Scope, snapshotParams } from "../state/view.js";
import { Loaded } from "./states.js";
import { TextForm } from "./text-form.js";

export interface Field {
  name: string;
  scope: "attr" | "coord" | "field";
  kind: string;
  units: string | null;
  patches: number;
  min: string | null;
  max: string | null;
}

interface ControlProps {
  scope: Scope;
  field: Field;
  terms: string[];
  setTerms(terms: string[]): void;
}

function Pattern({ field, setTerms }: ControlProps) {
  const example = field.kind === "list" ? "time,distance" : `${field.min?.slice(0, 4) ?? ""}*`;
  return (
    <TextForm onText={([text]) => setTerms(text ? [text] : [])}>
      <input aria-label={`Pattern for ${field.name}`} placeholder={example} class="code" />
      <button type="submit">Apply</button>
    </TextForm>
  );
}

function Range({ field, setTerms }: ControlProps) {
  const { name, kind, units, min, max } = field;
  // A selector takes a bare length for metres, whatever the units that the field is shown in.
  const withUnits = (end: string): string =>
    units && end !== "" && !Number.isNaN(Number(end)) ? `${end} ${units}` : end;
  const hint = (end: string | null): string =>
    (end && kind === "time" ? shortTime(end) : end) ?? "";
  return (
    <TextForm onText={(ends) => setTerms(ends.join("") ? [ends.map(withUnits).join("..")] : [])}>
      <input aria-label={`Least ${name}`} placeholder={hint(min)} class={kind} />
      <input aria-label={`Greatest ${name}`} placeholder={hint(max)} class={kind} />
      <button type="submit">Apply</button>
    </TextForm>
  );
}

/** The counts heed the other filters, but not this one, so that more values can be ticked. */
function Values(props: ControlProps) {
  const { scope, field, terms, setTerms } = props;
  const others = without(scope.view.selectors, field.name);
  const select = withTerms(others, field.name, field.kind === "bool" ? ["true", "false"] : ["*"]);
  const params = { ...snapshotParams(scope), select, by: field.name, across_sets: true };
  const answer = useAnswer<Page<Record<string, unknown>>>(urlOf("stats", params));
  const choice = (value: string, count: number) => {
    const term = escapeValue(value);
    const isChosen = terms.includes(term);
    const toggled = isChosen ? terms.filter((other) => other !== term) : [...terms, term];
    return (
      <label key={value} class="choice">
        <input type="checkbox" checked={isChosen} onChange={() => setTerms(toggled)} />
        <span title={value}>{value || <i>empty</i>}</span>{" "}
        <span class="muted">{grouped(count)}</span>
      </label>
    );
  };
  return (
    <Loaded answer={answer} what="the values">
      {({ columns, rows, next }) => (
        <>
          <div class="values">
            {rows.map((row) => choice(String(row[columns![0]!.name]), row.count as number))}
          </div>
          {rows.length === 0 && <p class="muted">No matching patch has it.</p>}
          {next !== null && <p class="muted">There are more: give a pattern.</p>}
          {(next !== null || rows.length > 8) && <Pattern {...props} />}
        </>
      )}
    </Loaded>
  );
}

/** These have about as many values as there are patches. */
const UNIQUE = ["source_path", "source_patch_id"];

function controlFor({ name, scope, kind }: Field) {
  if (!["str", "unit", "bool", "list"].includes(kind)) return Range;
  return kind === "list" || scope === "coord" || UNIQUE.includes(name) ? Pattern : Values;
}

export function FieldFilter({ scope, field }: { scope: Scope; field: Field }) {
  const { name, kind, units } = field;
  const { selectors } = scope.view;
  const terms = termsOf(selectors, name);
  const [isOpen, setOpen] = useState(terms.length > 0 || name === "station");
  const setTerms = (next: string[]) =>
    scope.change({ selectors: withTerms(selectors, name, next) });
  const Control = controlFor(field);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class={terms.length > 0 ? "active" : ""}>
        <span title={name}>{name}</span> <span class="muted">{units ?? kind}</span>
      </summary>
      {isOpen && <Control scope={scope} field={field} terms={terms} setTerms={setTerms} />}
    </details>
  );
}
