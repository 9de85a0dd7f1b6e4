/** Empty, loading and error states. */
import type { ComponentChildren } from "preact";
import type { Answer } from "../state/use-answer.js";

export function Notice({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

interface LoadedProps<T> {
  answer: Answer<T>;
  what: string;
  children(data: T): ComponentChildren;
}

export function Loaded<T>({ answer, what, children }: LoadedProps<T>) {
  const { data, error, isLoading, reload } = answer;
  if (error) {
    return (
      <div class="notice failure" role="alert">
        <strong>Cannot load {what}</strong>
        <p>{error.message}</p>
        {error.status !== 400 && (
          <button type="button" onClick={reload}>
            Try again
          </button>
        )}
      </div>
    );
  }
  if (data === undefined) {
    return (
      <div class="notice loading" role="status" aria-busy="true">
        Loading {what}…
      </div>
    );
  }
  return (
    <div class="loaded" aria-busy={isLoading}>
      {children(data)}
    </div>
  );
}
