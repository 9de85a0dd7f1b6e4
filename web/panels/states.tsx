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

/** After a 409 the page moves to a commit that exists, and everything loads again. */
const hasFailed = ({ error }: Answer<unknown>): boolean =>
  error !== undefined && error.status !== 409;

export function Failure({ answer, what }: { answer: Answer<unknown>; what: string }) {
  if (!hasFailed(answer)) return null;
  const { status, message } = answer.error!;
  return (
    <Notice title={`Cannot load ${what}`} isFailure>
      {message}{" "}
      {status !== 400 && status !== 403 && (
        <button type="button" onClick={answer.reload}>
          Try again
        </button>
      )}
    </Notice>
  );
}

export function Loaded<T>({ answer, what, isEmpty, children }: LoadedProps<T>) {
  const { lastData, isLoading } = answer;
  if (hasFailed(answer)) return <Failure answer={answer} what={what} />;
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
