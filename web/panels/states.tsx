/** Empty, loading and error states. */
import type { ComponentChildren } from "preact";
import type { Answer } from "../state/use-answer.js";

interface NoticeProps {
  title: string;
  isFailure?: boolean;
  children?: ComponentChildren;
}

export function Notice({ title, isFailure, children }: NoticeProps) {
  return (
    <div class={isFailure ? "notice failure" : "notice"} role={isFailure ? "alert" : undefined}>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

interface LoadedProps<T> {
  answer: Answer<T>;
  what: string;
  /** What is said of an empty answer holds for its own question alone, so it does not linger. */
  isEmpty?(data: NoInfer<T>): boolean;
  children(data: T): ComponentChildren;
}

export const hasNoRows = ({ rows }: { rows: unknown[] }): boolean => rows.length === 0;

export function Loaded<T>({ answer, what, isEmpty, children }: LoadedProps<T>) {
  const { lastData, error, isLoading, reload } = answer;
  // After a 409 the page moves to a commit that exists, and everything loads again.
  if (error && error.status !== 409) {
    return (
      <Notice title={`Cannot load ${what}`} isFailure>
        {error.message}{" "}
        {error.status !== 400 && (
          <button type="button" onClick={reload}>
            Try again
          </button>
        )}
      </Notice>
    );
  }
  if (lastData === undefined || (isLoading && isEmpty?.(lastData))) {
    return (
      <div class="notice loading" role="status" aria-busy="true">
        Loading {what}…
      </div>
    );
  }
  return (
    <div class="loaded" aria-busy={isLoading}>
      {children(lastData)}
    </div>
  );
}
