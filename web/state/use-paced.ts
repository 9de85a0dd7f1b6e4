import { useEffect, useRef, useState } from "preact/hooks";

/** Follows a value that changes quickly, such as the window in a drag, at most this often. */
export function usePaced<T>(value: T, intervalMs: number): T {
  const [paced, setPaced] = useState(value);
  const due = useRef(0);
  useEffect(() => {
    const follow = (): void => {
      due.current = performance.now() + intervalMs;
      setPaced(value);
    };
    const timer = setTimeout(follow, due.current - performance.now());
    return () => clearTimeout(timer);
  }, [value, intervalMs]);
  return paced;
}
