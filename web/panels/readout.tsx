import type { ComponentChildren } from "preact";

interface ReadoutProps {
  /** Pixels within the plot. */
  at: { x: number; y: number };
  plot: Element;
  /** For a plot that is narrower than the text, at the window's left edge. */
  staysRight?: boolean;
  children: ComponentChildren;
}

/**
 * Text beside the pointer. It slides from one side of it to the other, and so stays within the plot's
 * width. Near the foot of the window it goes above.
 */
export function Readout({ at: { x, y }, plot, staysRight, children }: ReadoutProps) {
  const { left, top, width } = plot.getBoundingClientRect();
  const down = top + y > innerHeight - 140 ? "calc(-100% - 12px)" : "20px";
  const across = staysRight ? `${-x}px` : `${(-100 * x) / width}%`;
  const style = { left: `${left + x}px`, top: `${top + y}px`, translate: `${across} ${down}` };
  return (
    <p class="readout" style={style}>
      {children}
    </p>
  );
}
