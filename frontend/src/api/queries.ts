import { QueryClient, queryOptions } from "@tanstack/react-query";
import { expandTopology } from "../domain/compactTopology";
import { Fabric } from "../domain/fabric";
import type { JobRef } from "../domain/jobs";
import { get } from "./client";
import { setServerTime } from "./clock";
import type { Job } from "./types";

export const FAST_POLL_MS = 2000;
export const POLL_MS = 5000;
export const SLOW_POLL_MS = 15_000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // Polling is the retry: a failure shows at once and clears by itself.
      retry: false,
      refetchInterval: POLL_MS,
      // A cluster's network may have no way out, which browsers report as being offline.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const statusQuery = queryOptions({
  queryKey: ["status"],
  queryFn: async () => {
    const status = await get("/status", {});
    setServerTime(status.at);
    return status;
  },
  staleTime: 1000,
});

/**
 * The present topology, or that of a past moment, which is kept under its version. It polls only
 * while it has nothing: the load says when a topology is out of date.
 */
export function topologyQuery(fabric: string, past?: { version: string; at: number }) {
  return queryOptions({
    queryKey: ["topology", fabric, past?.version],
    queryFn: async ({ signal }) => {
      const params = { path: { fabric }, query: atMoment(past?.at) };
      const compact = await get("/fabrics/{fabric}/topology/compact", params, signal);
      return new Fabric(fabric, expandTopology(compact));
    },
    staleTime: Infinity,
    gcTime: 30_000,
    refetchInterval: ({ state }) => (state.status === "error" ? FAST_POLL_MS : false),
  });
}

/** The query for a past moment, or for the present. */
export function atMoment(at: number | null | undefined): { at?: string } {
  return at == null ? {} : { at: String(at) };
}

/** The parameters that name a job, with any others. */
export function jobParams<const Query extends object>(
  { id, cluster, attempt }: JobRef,
  query?: Query,
) {
  return { path: { id }, query: { cluster, attempt, ...(query as Query) } };
}

/** For the ports that a job used in the minute before `at`, or else in its latest minute. */
export function footprintParams(fabric: string, job: Job, at: number | null) {
  const { path, query } = jobParams(job, atMoment(at ?? job.end));
  return { path: { fabric, ...path }, query };
}
