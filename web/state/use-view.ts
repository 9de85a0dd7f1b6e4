import { useRef, useState } from "preact/hooks";
import { useEvent } from "./use-event.js";
import { changed, readView, type View, type ViewState, writeView } from "./view.js";

/** Browsers limit how often a page may rewrite its URL. */
const URL_DELAY_MS = 200;

const urlFor = (view: View): string => location.pathname + writeView(view);

export function useView(): ViewState {
  const [view, setView] = useState(() => readView(location.search));
  const latest = useRef({ view, isStep: false });
  const timer = useRef<number | undefined>(undefined);
  const show = (next: View, isStep: boolean): void => {
    clearTimeout(timer.current);
    latest.current = { view: next, isStep };
    setView(next);
  };
  useEvent(window, "popstate", () => show(readView(location.search), false));

  const change: ViewState["change"] = (changes, isStep = false) => {
    const { view: from, isStep: wasStep } = latest.current;
    const to = changed(from, changes);
    const [before, after] = [urlFor(from), urlFor(to)];
    show(to, after === before ? wasStep : isStep);
    if ((isStep && wasStep) || after === before) {
      timer.current = setTimeout(() => history.replaceState(null, "", after), URL_DELAY_MS);
    } else {
      history.replaceState(null, "", before);
      history.pushState(null, "", after);
    }
  };
  return { view, change, latestView: () => latest.current.view };
}
