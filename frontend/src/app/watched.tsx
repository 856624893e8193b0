import { createContext, useContext, useMemo, type ComponentType, type ReactNode } from "react";
import { hasStatus } from "../api/client";
import type { FabricStatus } from "../api/types";
import { useLiveFabric } from "../api/useLive";
import type { Fabric } from "../domain/fabric";
import type { LiveLoad } from "../domain/liveLoad";
import { Loading, Notice } from "../ui/Notice";
import { FirstSteps } from "./FirstSteps";

/** The fabric that the view names, as it is now. */
export interface Watched {
  fabric: Fabric;
  live: LiveLoad;
  status: FabricStatus;
}

type Watch = Omit<Watched, "fabric"> & { fabric: Fabric | undefined; failure: Error | null };

const WatchContext = createContext<Watch | null>(null);

/** Holds one socket and one topology for every page under it. */
export function Watching({ status, children }: { status: FabricStatus; children: ReactNode }) {
  const { live, topology } = useLiveFabric(status.name);
  const { data: fabric, failure } = topology;
  const watch = useMemo(() => ({ fabric, live, status, failure }), [fabric, live, status, failure]);
  return <WatchContext value={watch}>{children}</WatchContext>;
}

/** Null while no fabric has reported. */
export const useWatch = (): Watch | null => useContext(WatchContext);

/** Makes a page wait for the topology, and say why if there is none. */
export function onFabric<Props extends object = object>(Page: ComponentType<Props & Watched>) {
  return function FabricPage(props: Props) {
    const watch = useWatch();
    if (!watch) return <FirstSteps />;
    const { fabric, live, status, failure } = watch;
    if (fabric?.nodes.length) return <Page {...props} {...{ fabric, live, status }} />;
    if (fabric || hasStatus(failure, 404)) {
      return (
        <Notice title={`“${status.name}” has no topology yet`}>
          <p>This page appears once its collector has discovered the subnet.</p>
        </Notice>
      );
    }
    if (!failure) return <Loading what="the topology" />;
    return (
      <Notice tone="error" title="Cannot load the topology">
        <p>{failure.message}</p>
      </Notice>
    );
  };
}
