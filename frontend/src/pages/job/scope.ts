import { jobParams } from "../../api/queries";
import type { Job } from "../../api/types";
import { useView } from "../../app/useView";
import type { TimeRange } from "../../domain/timeRange";

export interface TabProps {
  job: Job;
  /** The view's, or else the job's life. */
  range: TimeRange;
}

/** The part of a job that the view picks: one rank, one host, or all of it. */
export function useScope(job: Job) {
  const { host, rank } = useView();
  const query = rank === null ? { host: host ?? undefined } : { rank };
  const words = rank !== null ? `rank ${rank}` : (host ?? "the whole job");
  return { query, params: jobParams(job, query), words };
}
