import { useMemo, useRef } from "react";
import { atMoment, FAST_POLL_MS, SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { assignHues, HUES } from "../../domain/colouring";
import type { Direction, Fabric } from "../../domain/fabric";
import { isVeiled, jobKey, type JobRef } from "../../domain/jobs";
import { HOUR } from "../../domain/timeRange";

const MOST_PORTS_WITH_ERRORS = 1000;

/** Each port's errors in the hour before a moment, the most first. Null unless wanted and known. */
export function useErrors(fabric: Fabric, at: number | null, isWanted: boolean) {
  const query = { metric: "errors_per_second", limit: MOST_PORTS_WITH_ERRORS };
  const { data, failure } = useApi(
    "/fabrics/{fabric}/top",
    isWanted ? { path: { fabric: fabric.name }, query } : null,
    {
      range: at === null ? { last: HOUR } : { from: at - HOUR, to: at },
      every: SLOW_POLL_MS,
    },
  );
  const errors = useMemo(() => {
    if (!data) return null;
    const counts = data.top.flatMap(({ guid, port, total }): [Direction, number][] => {
      const direction =
        guid === null || port === null ? undefined : fabric.directionFrom({ guid, port });
      return direction === undefined || !total ? [] : [[direction, total]];
    });
    return new Map(counts.sort(([, a], [, b]) => b - a));
  }, [fabric, data]);
  return { errors, failure };
}

export interface JobHues {
  /** By Direction. */
  hues: Int8Array;
  jobs: { job: JobRef; hue: number }[];
  hasOthers: boolean;
}

/** A colour for each of the busiest jobs, and each direction's largest job. */
export function useJobHues(fabric: Fabric, at: number | null, isWanted: boolean) {
  const params = { path: { fabric: fabric.name }, query: atMoment(at) };
  const { data, failure } = useApi("/fabrics/{fabric}/jobs", isWanted ? params : null, {
    every: FAST_POLL_MS,
  });
  const assigned = useRef(new Map<string, number>());
  const colours = useMemo((): JobHues | null => {
    if (data?.topology_version !== fabric.version) return null;
    const busiest = data.jobs
      .filter((job) => !isVeiled(job))
      .sort((a, b) => b.bytes_per_second - a.bytes_per_second);
    assigned.current = assignHues(busiest.map(jobKey), assigned.current);
    const jobs = data.jobs.map((job) => ({ job, hue: assigned.current.get(jobKey(job)) ?? HUES }));
    return {
      hues: new Int8Array(data.largest.map((index) => jobs[index ?? -1]?.hue ?? -1)),
      jobs: jobs.filter(({ hue }) => hue < HUES).sort((a, b) => a.hue - b.hue),
      hasOthers: jobs.some(({ hue }) => hue === HUES),
    };
  }, [fabric, data]);
  return { colours, failure };
}
