import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface TextFormProps {
  /** Gets what each input holds, trimmed, in order. What it throws is shown, and the text stays. */
  onText(texts: string[]): unknown;
  children: ComponentChildren;
}

export function TextForm({ onText, children }: TextFormProps) {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const inputs = (event.currentTarget as HTMLFormElement).querySelectorAll("input");
    setState({ isBusy: true });
    try {
      await onText([...inputs].map((input) => input.value.trim()));
      setState({});
    } catch (error) {
      setState({ problem: (error as Error).message });
    }
  };
  return (
    <form
      class="text-form"
      autocomplete="off"
      autocapitalize="none"
      spellcheck={false}
      aria-busy={state.isBusy}
      onInput={() => setState({})}
      onSubmit={submit}
    >
      <div>{children}</div>
      {state.problem && (
        <p class="problem" role="alert">
          {state.problem}
        </p>
      )}
    </form>
  );
}
