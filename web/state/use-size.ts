import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Box {
  /** From the left edge of the nearest positioned ancestor. */
  left: number;
  width: number;
  height: number;
}

/** The pixels that an element takes, for as long as it is shown. */
export function useSize<E extends HTMLElement = HTMLDivElement>() {
  const ref = useRef<E>(null);
  const [box, setBox] = useState<Box>({ left: 0, width: 1, height: 1 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = (): void => {
      const { width, height } = element.getBoundingClientRect();
      setBox({ left: element.offsetLeft, width: width || 1, height: height || 1 });
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, ...box };
}
