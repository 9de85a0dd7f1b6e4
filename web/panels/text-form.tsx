import type { ComponentChildren } from "preact";

interface TextFormProps {
  /** Gets what each input holds, trimmed, in order. */
  onText(texts: string[], form: HTMLFormElement): void;
  children: ComponentChildren;
}

export function TextForm({ onText, children }: TextFormProps) {
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const texts = [...form.querySelectorAll("input")].map((input) => input.value.trim());
    onText(texts, form);
  };
  return (
    <form class="text-form" autocomplete="off" spellcheck={false} onSubmit={submit}>
      {children}
    </form>
  );
}
