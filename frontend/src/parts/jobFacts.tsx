import type { Job } from "../api/types";
import { countOf, formatDuration, formatMoment } from "../domain/format";
import { compressHosts } from "../domain/names";
import { Link } from "../ui/Link";

export function jobFacts(job: Job, now: number) {
  const { user } = job;
  return {
    User: user && <Link to={{ page: "jobs", user, range: null }}>{user}</Link>,
    Account: job.account,
    Partition: job.partition,
    Cluster: job.cluster,
    Requeued: job.attempt > 0 && countOf(job.attempt, "time"),
    Started: formatMoment(job.start),
    [job.end === null ? "Running for" : "Ran for"]: formatDuration((job.end ?? now) - job.start),
    [countOf(job.hosts.length, "host")]: compressHosts(job.hosts),
  };
}
