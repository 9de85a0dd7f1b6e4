/** Moves of the view, which both a button and a key can make. */
import { useEvent } from "../state/use-event.js";

export interface Move {
  title: string;
  sign: string;
  keys: string[];
  go(): void;
}

/** Letters and signs work wherever nothing is being typed. Other keys have uses outside the plot. */
export function useKeys(moves: Pick<Move, "keys" | "go">[], plot: { current: Element | null }) {
  useEvent<KeyboardEvent>(document, "keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const isTyped = (target as Element).matches("input:not([type=checkbox]), select");
    if (ctrlKey || metaKey || altKey || isTyped) return;
    const move = moves.find(({ keys }) => keys.includes(key));
    if (!move || (key.length > 1 && target !== plot.current)) return;
    event.preventDefault();
    move.go();
  });
}

export function MoveButtons({ moves }: { moves: Move[] }) {
  return (
    <span class="joined">
      {moves.map(({ title, sign, keys, go }) => (
        <button
          key={title}
          type="button"
          aria-label={title}
          title={`${title} (${keys[0]})`}
          onClick={go}
        >
          {sign}
        </button>
      ))}
    </span>
  );
}
