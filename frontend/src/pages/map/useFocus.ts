import { useMemo, useSyncExternalStore } from "react";
import { atMoment, footprintParams } from "../../api/queries";
import type { Job, PortId, Tree } from "../../api/types";
import { useApi, useApis } from "../../api/useApi";
import { useJob } from "../../api/useJob";
import { useView } from "../../app/useView";
import { portKey, type Fabric } from "../../domain/fabric";
import type { LiveLoad } from "../../domain/liveLoad";
import { railPairs } from "../../domain/rails";
import {
  spotlightAlong,
  spotlightAround,
  spotlightOn,
  spotlightOnTree,
  type Spotlight,
} from "../../domain/spotlight";

/** What the view has the map light up. */
export interface Focus {
  kind: "Route" | "Congestion" | "Job" | "User" | "Host" | "Switch";
  name: string;
  spotlight: Spotlight;
  isLoading?: boolean;
  /** Why some or all of it is not shown. */
  problem?: string;
  job?: Job;
  tree?: Tree;
}

/** Of one user. Each is a request. */
const MOST_JOBS = 40;

/** The jobs that ran at a moment. */
export function runningAt(at: number | null) {
  return at === null ? { state: "running" } : { from: String(at), to: String(at) };
}

function useRouteFocus(fabric: Fabric): Focus | null {
  const { source, target, at } = useView();
  const requests = (source && target ? railPairs(fabric, source, target) : []).map(
    ([from, to]) => ({
      path: { fabric: fabric.name },
      query: {
        from: from.guid,
        from_port: from.port,
        to: to.guid,
        to_port: to.port,
        ...atMoment(at),
      },
    }),
  );
  const isFound = requests.length > 0;
  const { data, failure } = useApis("/fabrics/{fabric}/route", isFound ? requests : null);
  return useMemo(() => {
    if (!source || !target) return null;
    const name = `${source} → ${target}`;
    const hops = (!failure && data?.flatMap((route) => route.hops)) || [];
    return {
      kind: "Route",
      name,
      spotlight: spotlightAlong(fabric, `${name} ${!data}`, hops),
      isLoading: !data,
      problem: isFound ? failure?.message : "One of the two hosts has no link up on this fabric.",
    };
  }, [fabric, source, target, data, failure, isFound]);
}

function useJobsFocus(fabric: Fabric): Focus | null {
  const { job: ref, user, at } = useView();
  const { data: job, failure } = useJob(ref);
  const listed = useApi(
    "/jobs",
    user ? { query: { user, limit: MOST_JOBS, ...runningAt(at) } } : null,
  );
  const jobs = useMemo(() => (job ? [job] : listed.data?.jobs), [job, listed.data]);
  const footprints = useApis(
    "/fabrics/{fabric}/jobs/{id}",
    jobs?.map((one) => footprintParams(fabric.name, one, at)) ?? null,
  );

  const [id, used] = [ref?.id, footprints.data];
  const problem =
    (failure ?? listed.failure ?? footprints.failure)?.message ??
    (listed.data?.next ? `Only the latest ${MOST_JOBS} jobs are lit.` : undefined);
  return useMemo(() => {
    const name = id ?? user;
    if (!name) return null;
    const hosts = jobs?.flatMap((one) => one.hosts) ?? [];
    return {
      kind: id ? "Job" : "User",
      name: job?.name ? `${name} ${job.name}` : name,
      spotlight: spotlightOn(
        fabric,
        `${name} ${!jobs}`,
        hosts,
        used?.flatMap(({ ports }) => ports) ?? [],
      ),
      isLoading: !used,
      problem,
      job,
    };
  }, [fabric, id, user, job, jobs, used, problem]);
}

function treeFocus(fabric: Fabric, live: LiveLoad, root: PortId, trees: Tree[] | undefined): Focus {
  const tree = trees?.find((one) => portKey(one.root) === portKey(root));
  const direction = fabric.directionFrom(root);
  const { utilization } = live.loadOn(fabric);
  const key = `${portKey(root)} ${!tree}`;
  return {
    kind: "Congestion",
    name: direction === undefined ? portKey(root) : fabric.directionName(direction),
    spotlight: spotlightOnTree(fabric, key, root, tree?.victim_ports ?? [], utilization),
    isLoading: !trees,
    problem: trees && !tree ? "No congestion is rooted at this link at this moment." : undefined,
    tree,
  };
}

function deviceFocus(
  fabric: Fabric,
  kind: "Host" | "Switch",
  name: string,
  nodes: readonly number[],
): Focus {
  const problem = nodes.length === 0 ? "It is not on this fabric." : undefined;
  return { kind, name, spotlight: spotlightAround(fabric, name, nodes), problem };
}

export function useFocus(fabric: Fabric, live: LiveLoad, trees: Tree[] | undefined): Focus | null {
  const { tree, host, switch: guid } = useView();
  const route = useRouteFocus(fabric);
  const jobs = useJobsFocus(fabric);
  const [rootGuid, rootPort] = [tree?.guid, tree?.port];
  const hasLoad = useSyncExternalStore(live.subscribe, () => live.at !== null);
  const congestion = useMemo(
    () =>
      rootGuid && rootPort !== undefined
        ? treeFocus(fabric, live, { guid: rootGuid, port: rootPort }, trees)
        : null,
    // eslint-disable-next-line react-hooks/exhaustive-deps -- the load changes in place, and may come after the trees
    [fabric, live, hasLoad, rootGuid, rootPort, trees],
  );
  const device = useMemo(() => {
    if (host) return deviceFocus(fabric, "Host", host, fabric.adaptersOf(host));
    if (!guid) return null;
    const node = fabric.find(guid);
    return deviceFocus(
      fabric,
      "Switch",
      fabric.labelOf(guid) ?? guid,
      node === undefined ? [] : [node],
    );
  }, [fabric, host, guid]);
  return route ?? congestion ?? jobs ?? device;
}
