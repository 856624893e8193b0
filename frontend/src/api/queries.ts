import { QueryClient, queryOptions, skipToken } from "@tanstack/react-query";
import { Fabric } from "../domain/fabric";
import { mergeJobs, type JobRef } from "../domain/jobs";
import { api, bodyOf } from "./client";
import type { Job, PortId } from "./types";

const FAST_POLL_MS = 2000;
const SLOW_POLL_MS = 5000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // Polling is the retry: a failure shows at once and clears by itself.
      retry: false,
      refetchInterval: SLOW_POLL_MS,
      // A cluster's network may have no way out, which browsers report as being offline.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const statusQuery = queryOptions({
  queryKey: ["status"],
  queryFn: async () => {
    const status = await bodyOf(api.GET("/status"));
    return { ...status, clockOffset: status.at - Date.now() / 1000 };
  },
});

/** Polls only while it has nothing: the live socket says when a topology is out of date. */
export function topologyQuery(fabric: string) {
  return queryOptions({
    queryKey: ["topology", fabric],
    queryFn: async ({ signal }) => {
      const params = { path: { fabric } };
      return new Fabric(
        fabric,
        await bodyOf(api.GET("/fabrics/{fabric}/topology", { params, signal })),
      );
    },
    staleTime: Infinity,
    refetchInterval: ({ state }) => (state.status === "error" ? FAST_POLL_MS : false),
  });
}

export function incidentsQuery(fabric: string) {
  const params = { path: { fabric } };
  return queryOptions({
    queryKey: ["incidents", fabric],
    queryFn: async ({ signal }) =>
      (await bodyOf(api.GET("/fabrics/{fabric}/health", { params, signal }))).incidents,
  });
}

export function portQuery(fabric: string, port: PortId) {
  const params = { path: { fabric, ...port } };
  return queryOptions({
    queryKey: ["port", params],
    queryFn: ({ signal }) =>
      bodyOf(api.GET("/fabrics/{fabric}/ports/{guid}/{port}", { params, signal })),
    refetchInterval: FAST_POLL_MS,
  });
}

export function historyQuery(fabric: string, port: PortId) {
  const path = { fabric, ...port };
  return queryOptions({
    queryKey: ["history", path],
    queryFn: async ({ signal }) => {
      const series = (metric: string) =>
        bodyOf(
          api.GET("/fabrics/{fabric}/ports/{guid}/{port}/series", {
            params: { path, query: { metric } },
            signal,
          }),
        );
      return Promise.all([series("utilization"), series("stall")]);
    },
  });
}

export const jobListQuery = queryOptions({
  queryKey: ["jobs"],
  queryFn: async ({ signal }) => {
    // Asked for apart, or a burst of short jobs would push a long-running one off the list.
    const [running, recent] = await Promise.all([
      bodyOf(api.GET("/jobs", { params: { query: { state: "running", limit: 1000 } }, signal })),
      bodyOf(api.GET("/jobs", { signal })),
    ]);
    return mergeJobs(running.jobs, recent.jobs);
  },
});

function jobParams({ id, cluster, attempt }: JobRef) {
  return { path: { id }, query: { cluster, attempt } };
}

export function jobQuery(job: JobRef | null) {
  const params = job && jobParams(job);
  return queryOptions({
    queryKey: ["job", params],
    queryFn: params ? ({ signal }) => bodyOf(api.GET("/jobs/{id}", { params, signal })) : skipToken,
  });
}

export function mpiQuery(job: JobRef) {
  const params = jobParams(job);
  return queryOptions({
    queryKey: ["mpi", params],
    queryFn: ({ signal }) => bodyOf(api.GET("/jobs/{id}/mpi", { params, signal })),
  });
}

/** The ports that a job used in the last minute, or in its last minute if it has ended. */
export function footprintQuery(fabric: string, job: Job | undefined) {
  const params = job && {
    path: { fabric, id: job.id },
    query: { ...jobParams(job).query, at: job.end?.toString() },
  };
  return queryOptions({
    queryKey: ["footprint", params],
    queryFn: params
      ? ({ signal }) => bodyOf(api.GET("/fabrics/{fabric}/jobs/{id}", { params, signal }))
      : skipToken,
  });
}
