import { useRef, useState } from "preact/hooks";
import { commandFor, VERBS, type Verb } from "../state/command.js";
import type { View } from "../state/view.js";

export function CommandBar({ view, index }: { view: View; index: string }) {
  const [verb, setVerb] = useState<Verb>("select");
  const [copied, setCopied] = useState("");
  const code = useRef<HTMLElement>(null);
  const command = commandFor(view.tab === "sets" ? "sets list" : verb, index, view);
  const copy = async (): Promise<void> => {
    // Plain HTTP has no clipboard, and there the selection is left for the user to copy.
    getSelection()?.selectAllChildren(code.current!);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(command);
    setCopied(command);
  };
  return (
    <footer>
      {view.tab === "patches" && (
        <select
          aria-label="Command"
          onChange={(event) => setVerb(event.currentTarget.value as Verb)}
        >
          {VERBS.map((name) => (
            <option key={name} selected={name === verb}>
              {name}
            </option>
          ))}
        </select>
      )}
      <code ref={code}>{command}</code>
      <button type="button" onClick={copy}>
        {copied === command ? "Copied" : "Copy"}
      </button>
    </footer>
  );
}
