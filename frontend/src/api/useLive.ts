import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { LiveLoad } from "../domain/liveLoad";
import { watchFabric } from "./liveSocket";
import { statusQuery, topologyQuery } from "./queries";
import { usePolled } from "./usePolled";

/** A fabric's live values and its topology, which is fetched again when they name another. */
export function useLiveFabric(name: string) {
  const live = useMemo(() => new LiveLoad(name), [name]);
  useEffect(() => watchFabric(live.fabricName, live), [live]);

  const topology = usePolled(topologyQuery(name));
  const { refetch } = topology;
  const held = topology.data?.version;
  const wanted = useSyncExternalStore(live.subscribe, () => live.topologyVersion);
  useEffect(() => {
    if (held !== undefined && wanted !== null && held !== wanted) void refetch();
  }, [held, wanted, refetch]);

  return { live, topology };
}

/** Renders the caller again after each sweep. The values themselves stay outside React. */
export function useSweeps(live: LiveLoad): void {
  useSyncExternalStore(live.subscribe, () => live.revision);
}

/** Unix seconds by the server's clock, which a laptop's may differ from. Ticks each second. */
export function useServerTime(): number {
  const offset = useQuery({ ...statusQuery, enabled: false }).data?.clockOffset ?? 0;
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now / 1000 + offset;
}
