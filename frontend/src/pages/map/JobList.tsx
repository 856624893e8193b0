import { useState } from "react";
import { jobListQuery } from "../../api/queries";
import type { Job } from "../../api/types";
import { useServerTime } from "../../api/useLive";
import { usePolled } from "../../api/usePolled";
import { chooseJob } from "../../app/useView";
import { countOf, formatCount, formatDuration } from "../../domain/format";
import { filterJobs, jobKey } from "../../domain/jobs";
import { Nothing, Pending } from "../../ui/Notice";
import { SimulatedBadge, StateBadge } from "./JobBadges";

const MOST_ROWS = 200;

export function JobList({ chosen }: { chosen: Job | undefined }) {
  const { data: jobs, failure } = usePolled(jobListQuery);
  const [filter, setFilter] = useState("");
  const matches = filterJobs(jobs ?? [], filter);
  return (
    <section className="side-section" aria-label="Jobs">
      <header>
        <h2>Jobs</h2>
        {jobs && (
          <span className="caption">
            {formatCount(jobs.filter((job) => job.end === null).length)} running
          </span>
        )}
      </header>
      <input
        type="search"
        aria-label="Filter jobs"
        placeholder="Filter by id, name, user or host"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {!jobs && <Pending what="jobs" error={failure} />}
      {jobs?.length === 0 && (
        <Nothing>
          No jobs yet. Make <code>weft hook</code> Slurm’s prolog and epilog to see them here, and
          run <code>weft-node</code> on each host to see their traffic.
        </Nothing>
      )}
      {Boolean(jobs?.length) && matches.length === 0 && (
        <Nothing>No running or recent job matches.</Nothing>
      )}
      <JobRows jobs={matches.slice(0, MOST_ROWS)} chosenKey={chosen && jobKey(chosen)} />
      {matches.length > MOST_ROWS && (
        <Nothing>{formatCount(matches.length - MOST_ROWS)} more: narrow the filter.</Nothing>
      )}
    </section>
  );
}

/** A job may be chosen elsewhere, such as on a link. The page itself must not scroll. */
function scrollWithinList(row: HTMLElement | null): void {
  const list = row?.parentElement;
  if (!row || !list) return;
  const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.max(0, inner.bottom - outer.bottom) + Math.min(0, inner.top - outer.top);
}

function JobRows({ jobs, chosenKey }: { jobs: Job[]; chosenKey: string | undefined }) {
  const now = useServerTime();
  return (
    <ul className="rows">
      {jobs.map((job) => {
        const isChosen = jobKey(job) === chosenKey;
        const when =
          job.end === null
            ? formatDuration(now - job.start)
            : `${formatDuration(now - job.end)} ago`;
        return (
          <li key={jobKey(job)} ref={isChosen ? scrollWithinList : undefined}>
            <button
              className="row job-row"
              aria-pressed={isChosen}
              onClick={() => chooseJob(isChosen ? null : job)}
            >
              <span className="line">
                <strong className="truncated">{job.name ?? `Job ${job.id}`}</strong>
                <span className="spacer" />
                {job.state !== "running" && <StateBadge job={job} />}
                <SimulatedBadge job={job} />
              </span>
              <span className="line muted">
                <span className="truncated">
                  {[job.id, job.user, countOf(job.hosts.length, "host")]
                    .filter(Boolean)
                    .join(" · ")}
                </span>
                <span className="spacer" />
                <span className="number">{when}</span>
              </span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
