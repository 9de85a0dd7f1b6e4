import { useRef, useState } from "preact/hooks";
import type { Overview } from "../../src/serve/routes/views.js";
import { commandFor, pythonFor, VERBS, type Verb } from "../state/command.js";
import type { Scope } from "../state/view.js";

const LANGUAGES = { Shell: commandFor, Python: pythonFor };

type Language = keyof typeof LANGUAGES;

export function CommandBar({ scope, overview }: { scope: Scope; overview: Overview | undefined }) {
  const [language, setLanguage] = useState<Language>("Shell");
  const [verb, setVerb] = useState<Verb>("select");
  const [copied, setCopied] = useState("");
  const code = useRef<HTMLElement>(null);
  const index = overview?.location?.replace(/(?<=.)\/\.spoolhouse$/, "") ?? "INDEX";
  const command = LANGUAGES[language](scope, verb, index);
  const copy = async (): Promise<void> => {
    // Plain HTTP has no clipboard, and there the selection is left for the user to copy.
    getSelection()?.selectAllChildren(code.current!);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(command);
    setCopied(command);
  };
  return (
    <footer>
      <span class="joined">
        {(Object.keys(LANGUAGES) as Language[]).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === language}
            onClick={() => setLanguage(name)}
          >
            {name}
          </button>
        ))}
      </span>
      {scope.view.tab === "patches" && (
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
