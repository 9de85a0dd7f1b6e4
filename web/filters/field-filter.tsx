/** The control that suits one field: its values, a range or a pattern. */
import { shortTime } from "../format.js";
import { TextForm } from "../panels/text-form.js";
import { escapeName, escapeValue, findSelector } from "../state/selectors.js";
import { splitNumber } from "../state/typed-text.js";
import { applyTyped, type Field, type FieldProps } from "./field.js";
import { Values } from "./values.js";

const EXAMPLES: Record<string, string> = { list: "time,distance", bool: "true" };

function Pattern({ scope, field: { name, kind, min } }: FieldProps) {
  const own = findSelector(scope.view.selectors, name, () => true)?.text;
  const prefix = `${escapeName(name)}=`;
  return (
    <TextForm key={own} onText={([text]) => applyTyped(scope, own, text ? [prefix + text] : [])}>
      <input
        aria-label={`Pattern for ${name}`}
        defaultValue={own?.replace(/^(?:\\.|[^=])*=/s, "")}
        placeholder={EXAMPLES[kind] ?? `${min?.slice(0, 4) ?? ""}*`}
        class="code"
      />
      <button type="submit">Apply</button>
    </TextForm>
  );
}

/**
 * A bare number means metres or hertz, and also matches the patches that have no unit. Only where
 * every patch has the same other unit does the box stand for that.
 */
const impliedUnits = ({ units, hasOneUnit }: Field): string =>
  units && hasOneUnit && units !== "m" && units !== "Hz" ? units : "";

function rangeEnd(text: string, field: Field): string {
  const measure = field.kind === "time" ? undefined : splitNumber(text);
  if (!measure) return escapeValue(text);
  const units = measure.units || impliedUnits(field);
  // Apart only where they would run together, as in `2 1/s`.
  return escapeValue(measure.number + (/^[\de]/i.test(units) ? " " : "") + units);
}

function Range({ scope, field }: FieldProps) {
  const { name, kind, units } = field;
  const own = findSelector(
    scope.view.selectors,
    name,
    (terms) => terms.length === 1 && terms[0]!.type === "range",
  );
  const term = own?.terms[0];
  const apply = (ends: string[]) => {
    const range = ends.map((end) => rangeEnd(end, field)).join("..");
    return applyTyped(scope, own?.text, range === ".." ? [] : [`${escapeName(name)}=${range}`]);
  };
  const box = (title: string, side: "min" | "max") => {
    const bound = field[side] ?? "";
    const example = kind === "time" ? shortTime(bound) : `${bound} ${units ?? ""}`.trim();
    return (
      <input
        aria-label={`${title} ${name}`}
        defaultValue={term?.type === "range" ? term[side]?.text : ""}
        placeholder={example}
        class={kind}
      />
    );
  };
  return (
    <TextForm key={own?.text} onText={apply}>
      {box("Least", "min")}
      {box("Greatest", "max")}
      <button type="submit">Apply</button>
    </TextForm>
  );
}

/** These have about as many values as there are patches. */
const UNIQUE = ["source_path", "source_patch_id"];

function controlFor({ name, scope, kind }: Field) {
  if (!["str", "unit", "bool", "list"].includes(kind)) return Range;
  return kind === "list" || scope === "coord" || scope === "geometry" || UNIQUE.includes(name)
    ? Pattern
    : Values;
}

interface FieldFilterProps extends FieldProps {
  /** Undefined until the reader has opened or closed it. */
  isOpen: boolean | undefined;
  setOpen(isOpen: boolean): void;
}

export function FieldFilter({ scope, field, isOpen, setOpen }: FieldFilterProps) {
  const { name, kind, units, hasOneUnit } = field;
  const isActive = findSelector(scope.view.selectors, name, () => true) !== undefined;
  const open = isOpen ?? (isActive || name === "station");
  const Control = controlFor(field);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class={isActive ? "active" : ""}>
        <span title={name}>{name}</span>{" "}
        <span class="muted">{hasOneUnit ? (units ?? kind) : "mixed units"}</span>
      </summary>
      {open && <Control scope={scope} field={field} />}
    </details>
  );
}
