import { useEffect, useState } from "react";

let offset = 0;

/** Unix seconds by the server's clock, which a laptop's may differ from. */
export const serverTime = (): number => Date.now() / 1000 + offset;

export function setServerTime(unixSeconds: number): void {
  offset = unixSeconds - Date.now() / 1000;
}

/** Renders the caller again every so many seconds. */
export function useServerTime(everySeconds = 1): number {
  const [now, setNow] = useState(serverTime);
  useEffect(() => {
    const timer = setInterval(() => setNow(serverTime()), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [everySeconds]);
  return now;
}
