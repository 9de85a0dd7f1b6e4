import { useLayoutEffect, useRef } from "preact/hooks";

/** Calls the latest render's `listener`, for as long as the component is shown. */
export function useEvent<E extends Event>(
  target: EventTarget,
  name: string,
  listener: (event: E) => void,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const call = (event: Event): void => latest.current(event as E);
    target.addEventListener(name, call);
    return () => target.removeEventListener(name, call);
  }, [target, name]);
}
