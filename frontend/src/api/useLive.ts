import { useEffect, useMemo, useSyncExternalStore } from "react";
import type { Fabric } from "../domain/fabric";
import { LiveLoad } from "../domain/liveLoad";
import { watchFabric } from "./liveSocket";
import { atMoment, topologyQuery } from "./queries";
import { useApi } from "./useApi";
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

/** The fabric and its load as they were at a past moment, or as they are if `at` is null. */
export function useMoment(present: Fabric, live: LiveLoad, at: number | null) {
  const { name } = present;
  const load = useApi(
    "/fabrics/{fabric}/load",
    at === null ? null : { path: { fabric: name }, query: atMoment(at) },
    { every: false },
  );
  const replayed = useMemo(() => {
    const values = new LiveLoad(name);
    if (load.data && !load.failure) values.apply({ type: "snapshot", ...load.data });
    return values;
  }, [name, load.data, load.failure]);

  const version = load.data?.topology_version ?? present.version;
  const differs = at !== null && version !== present.version;
  const past = usePolled({
    ...topologyQuery(name, { version, at: load.data?.at ?? at ?? 0 }),
    enabled: differs,
  });
  if (at === null) return { fabric: present, live, failure: null, isLoading: false };
  return {
    fabric: (differs ? past.data : undefined) ?? present,
    live: replayed,
    failure: load.failure ?? past.failure,
    isLoading: !load.isCurrent && !load.failure,
  };
}

/** Renders the caller again after each sweep. The values themselves stay outside React. */
export function useSweeps(live: LiveLoad): number {
  return useSyncExternalStore(live.subscribe, () => live.revision);
}
