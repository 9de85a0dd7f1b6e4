import { useMemo, useState } from "preact/hooks";
import { useEvent } from "./use-event.js";

/** The same width as in the style sheets. */
export const PHONE = "(max-width: 600px)";
export const TOUCH = "(pointer: coarse)";

export function useMedia(query: string): boolean {
  const media = useMemo(() => matchMedia(query), [query]);
  const [matches, setMatches] = useState(media.matches);
  useEvent(media, "change", () => setMatches(media.matches));
  return matches;
}
