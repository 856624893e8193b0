import { useEffect, useState } from "react";

/** A value once it has stopped changing, so that typing or dragging makes one request. */
export function useSettled<T>(value: T, milliseconds = 150, first = value): T {
  const [settled, setSettled] = useState(first);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
