import type { Port, PortJob } from "../../api/types";
import { useJobOnce } from "../../api/useJob";
import { focusOn } from "../../app/useView";
import { formatBytes, formatPercent } from "../../domain/format";
import { isVeiled, jobKey } from "../../domain/jobs";
import { Meter } from "../../ui/Meter";
import { Nothing } from "../../ui/Notice";
import { BASIS_MEANINGS, Value } from "../../ui/Value";
import "./PortJobs.css";

export function PortJobs({ port: { jobs, unexplained } }: { port: Port }) {
  return (
    <div>
      <h4 className="caption">Share of the last minute’s traffic</h4>
      {jobs.length === 0 && <Nothing>No job reported traffic this way.</Nothing>}
      <ul className="rows" aria-label="Jobs on this link">
        {jobs.map((job) => (
          <li key={jobKey(job)}>
            <JobShare job={job} />
          </li>
        ))}
        {unexplained !== null && (
          <li
            className="row share-row muted"
            title="Traffic that no job accounts for, such as storage or jobs without the agent"
          >
            <span className="line">
              Unexplained
              <span className="spacer" />
              <span className="number">{formatPercent(unexplained)}</span>
            </span>
            <Meter fraction={unexplained} colour="box-edge" />
          </li>
        )}
      </ul>
    </div>
  );
}

function JobShare({ job }: { job: PortJob }) {
  const details = useJobOnce(job);
  const veiled = isVeiled(job);
  const Row = veiled ? "div" : "button";
  return (
    <Row className="row share-row" onClick={veiled ? undefined : () => focusOn({ job })}>
      <span className="line">
        <strong className="truncated">
          {veiled ? job.id : (details?.name ?? `Job ${job.id}`)}
        </strong>
        <span className="spacer" />
        <strong
          className="number"
          title={
            job.share === null
              ? "The port counted too little to bear out the job’s reports"
              : undefined
          }
        >
          <Value of={job.share} basis={job.basis} />
        </strong>
      </span>
      <Meter fraction={job.share} colour="accent" />
      <span className="line caption">
        <span className="truncated">
          {[!veiled && job.id, details?.user].filter(Boolean).join(" · ")}
        </span>
        <span className="spacer" />
        <span className="number" title={BASIS_MEANINGS[job.basis]}>
          {formatBytes(job.bytes)} {job.basis}
        </span>
      </span>
    </Row>
  );
}
