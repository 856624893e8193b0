import { useServerTime } from "../../api/clock";
import type { Job } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useIsUser } from "../../api/useRole";
import { focusOn, useView } from "../../app/useView";
import { countOf, formatCount, formatDuration } from "../../domain/format";
import { jobKey } from "../../domain/jobs";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { useSettled } from "../../ui/useSettled";
import { runningAt } from "./useFocus";

const MOST_ROWS = 100;

export function JobList({ chosen }: { chosen: Job | undefined }) {
  const at = useSettled(useView().at, 1500);
  const answer = useApi("/jobs", { query: { limit: MOST_ROWS, ...runningAt(at) } });
  const now = useServerTime(10);
  const isUser = useIsUser();
  const { jobs, next } = answer.data ?? {};
  return (
    <section className="side-section" aria-label="Jobs">
      <header>
        <h2>{isUser ? "Your jobs" : "Jobs"}</h2>
        {jobs && (
          <Link className="caption" to={{ page: "jobs", state: "running" }}>
            {formatCount(jobs.length)}
            {next && "+"} running{at !== null && " then"}
          </Link>
        )}
      </header>
      <Await answer={answer} what="jobs">
        {({ jobs: listed }) =>
          listed.length === 0 ? (
            <Nothing>{isUser ? "None is running." : "No job is running."}</Nothing>
          ) : (
            <ul className="rows">
              {listed.map((job) => (
                <JobRow
                  key={jobKey(job)}
                  job={job}
                  now={at ?? now}
                  isChosen={chosen !== undefined && jobKey(job) === jobKey(chosen)}
                />
              ))}
            </ul>
          )
        }
      </Await>
    </section>
  );
}

function JobRow({ job, now, isChosen }: { job: Job; now: number; isChosen: boolean }) {
  return (
    <li>
      <button
        className="row job-row"
        aria-pressed={isChosen}
        onClick={() => focusOn({ job: isChosen ? null : job })}
      >
        <span className="line">
          <strong className="truncated spacer">{job.name ?? `Job ${job.id}`}</strong>
          <span className="number muted">{formatDuration(now - job.start)}</span>
        </span>
        <span className="truncated muted">
          {[job.id, job.user, countOf(job.hosts.length, "host"), job.simulated && "simulated"]
            .filter(Boolean)
            .join(" · ")}
        </span>
      </button>
    </li>
  );
}
