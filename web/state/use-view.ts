import { useEffect, useRef, useState } from "preact/hooks";
import { readView, type Scope, type View, writeView } from "./view.js";

/** Browsers limit how often a page may rewrite its URL. */
const URL_DELAY_MS = 200;

const urlFor = (view: View): string => location.pathname + writeView(view);

export function useView(): [View, Scope["change"]] {
  const [view, setView] = useState(() => readView(location.search));
  const latest = useRef(view);
  const timer = useRef<number | undefined>(undefined);
  const show = (next: View): void => {
    clearTimeout(timer.current);
    latest.current = next;
    setView(next);
  };
  useEffect(() => {
    const follow = (): void => show(readView(location.search));
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);

  const change: Scope["change"] = (changes, isPassing) => {
    const before = urlFor(latest.current);
    show({ ...latest.current, ...changes });
    const after = urlFor(latest.current);
    if (isPassing || after === before) {
      timer.current = setTimeout(() => history.replaceState(null, "", after), URL_DELAY_MS);
    } else {
      history.replaceState(null, "", before);
      history.pushState(null, "", after);
    }
  };
  return [view, change];
}
