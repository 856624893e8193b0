import { isVeiled, type JobRef } from "../domain/jobs";
import { jobParams, POLL_MS } from "./queries";
import { useApi } from "./useApi";

export function useJob(job: JobRef | null) {
  return useApi("/jobs/{id}", job && jobParams(job));
}

/** For a job's name and user, which do not change. Many replies give only its key. */
export function useJobOnce(job: JobRef) {
  return useApi("/jobs/{id}", isVeiled(job) ? null : jobParams(job), { every: false }).data;
}

/** How often to ask about a job: seldom once it has ended, since only late reports change it. */
export function paceFor({ end }: { end: number | null }) {
  return { every: end === null ? POLL_MS : 60_000 };
}
