/** The box for typed selectors, and a chip for each selector in force. */
import { useRef, useState } from "preact/hooks";
import { TextForm } from "../panels/text-form.js";
import { replaced } from "../state/selectors.js";
import { asTyped, splitSelectors } from "../state/typed-text.js";
import type { Scope } from "../state/view.js";
import { applyTyped } from "./field.js";

export function SelectorBox({ scope }: { scope: Scope }) {
  const { selectors } = scope.view;
  const box = useRef<HTMLInputElement>(null);
  const [chosen, setChosen] = useState<string>();
  const editing = selectors.find((selector) => selector === chosen);
  const edit = (selector?: string): void => {
    setChosen(selector);
    box.current!.value = selector === undefined ? "" : asTyped(selector);
    // Announced as typing is, which clears the form's message.
    box.current!.dispatchEvent(new Event("input", { bubbles: true }));
    box.current!.focus();
  };
  const submit = async ([text = ""]: string[]): Promise<void> => {
    await applyTyped(scope, editing, splitSelectors(text));
    // The reader may have begun the next one meanwhile.
    if (box.current!.value.trim() === text) edit();
  };
  return (
    <>
      <TextForm onText={submit}>
        <input
          ref={box}
          aria-label="Selector"
          placeholder="station=ARM*"
          class="code"
          onKeyDown={({ key }) => key === "Escape" && edit()}
        />
        <button type="submit">{editing === undefined ? "Add" : "Save"}</button>
      </TextForm>
      <div class="chips">
        {selectors.map((selector) => (
          <span key={selector} class="joined">
            <button
              type="button"
              class="code accent"
              title={`Edit ${selector}`}
              aria-label={`Edit ${selector}`}
              aria-current={selector === editing}
              onClick={() => edit(selector === editing ? undefined : selector)}
            >
              {selector}
            </button>
            <button
              type="button"
              class="accent"
              aria-label={`Remove ${selector}`}
              onClick={() => scope.change({ selectors: replaced(selectors, selector, []) })}
            >
              ×
            </button>
          </span>
        ))}
      </div>
    </>
  );
}
