import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useFailure } from "../state/use-failure.js";

interface TextFormProps {
  /** Gets what each input holds, trimmed, in order. What it throws is shown, and the text stays. */
  onText(texts: string[]): unknown;
  children: ComponentChildren;
}

export function TextForm({ onText, children }: TextFormProps) {
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useFailure();
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const inputs = (event.currentTarget as HTMLFormElement).querySelectorAll("input");
    setBusy(true);
    setFailure(undefined);
    try {
      await onText([...inputs].map((input) => input.value.trim()));
    } catch (error) {
      setFailure({ error: error as Error });
    }
    setBusy(false);
  };
  return (
    <form
      class="text-form"
      autocomplete="off"
      autocapitalize="none"
      spellcheck={false}
      aria-busy={isBusy}
      onInput={() => setFailure(undefined)}
      onSubmit={submit}
    >
      <div>{children}</div>
      {failure && (
        <p class="problem" role="alert">
          {failure.error.message}
        </p>
      )}
    </form>
  );
}
