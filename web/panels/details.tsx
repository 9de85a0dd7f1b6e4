/** The panel beside the results, for one patch or one set. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

interface DetailsProps {
  title: string;
  close(): void;
  children: ComponentChildren;
}

/** It takes the focus, and gives it back when it closes. */
export function Details({ title, close, children }: DetailsProps) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<Element | null>(null);
  useEffect(() => {
    opener.current = document.activeElement;
    panel.current!.focus({ preventScroll: true });
  }, [title]);
  const leave = (): void => {
    (opener.current as HTMLElement | null)?.focus();
    close();
  };
  return (
    <aside
      class="details"
      aria-label="Details"
      tabIndex={-1}
      ref={panel}
      onKeyDown={({ key }) => key === "Escape" && leave()}
    >
      <div class="heading">
        <h2>{title}</h2>
        <button type="button" aria-label="Close" onClick={leave}>
          ×
        </button>
      </div>
      {children}
    </aside>
  );
}

export type Fact = [name: string, value: string | null | undefined, note?: string | false];

export function Facts({ title, facts }: { title?: string; facts: Fact[] }) {
  const known = facts.filter(([, value]) => value != null);
  if (known.length === 0) return null;
  return (
    <>
      {title && <h3>{title}</h3>}
      <dl>
        {known.map(([name, value, note]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {value}
              {note && <small>{note}</small>}
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
