import { useJobOnce } from "../../api/useJob";
import { focusOn } from "../../app/useView";
import { HUES } from "../../domain/colouring";
import { jobKey, type JobRef } from "../../domain/jobs";
import { Swatch } from "../../ui/TimeChart";
import type { JobHues } from "./useColours";
import "../../parts/Legend.css";

export function JobLegend({ jobs, hasOthers }: Pick<JobHues, "jobs" | "hasOthers">) {
  return (
    <ul className="legend legend-jobs caption" aria-label="Legend">
      {jobs.map(({ job, hue }) => (
        <JobKey key={jobKey(job)} job={job} hue={hue} />
      ))}
      {hasOthers && (
        <li className="line">
          <Swatch colour={`hue-${HUES}`} /> Other jobs
        </li>
      )}
    </ul>
  );
}

function JobKey({ job, hue }: { job: JobRef; hue: number }) {
  const name = useJobOnce(job)?.name ?? job.id;
  return (
    <li>
      <button className="line" title={`Job ${job.id}`} onClick={() => focusOn({ job })}>
        <Swatch colour={`hue-${hue}`} />
        <span className="truncated">{name}</span>
      </button>
    </li>
  );
}
