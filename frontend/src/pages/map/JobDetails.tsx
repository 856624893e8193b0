import { Fragment } from "react";
import type { Job } from "../../api/types";
import { useServerTime, useSweeps } from "../../api/useLive";
import { chooseJob } from "../../app/useView";
import { linkOf, type Fabric } from "../../domain/fabric";
import { countOf, formatDuration, formatMoment } from "../../domain/format";
import type { LiveLoad } from "../../domain/liveLoad";
import { compressHosts, hostKey } from "../../domain/names";
import { worstFirst } from "../../domain/ranking";
import { Nothing, Pending } from "../../ui/Notice";
import { Drawer } from "./Drawer";
import { SimulatedBadge, StateBadge } from "./JobBadges";
import { LinkColumns, LinkRows } from "./LinkRows";
import { MpiCalls } from "./MpiCalls";
import type { ChosenJob } from "./useChosenJob";
import "./JobDetails.css";

interface Props {
  id: string;
  fabric: Fabric;
  live: LiveLoad;
  chosen: ChosenJob;
}

const MOST_LINKS = 20;
const close = () => chooseJob(null);

export function JobDetails(props: Props) {
  const { id, fabric, chosen } = props;
  const { job } = chosen;
  if (!job) {
    return (
      <Drawer label="Job" heading={<h2 className="truncated">Job {id}</h2>} onClose={close}>
        <div className="pane">
          <Pending what="the job" error={chosen.failure} />
        </div>
      </Drawer>
    );
  }
  const heading = (
    <>
      <h2>
        {job.name !== null && <span className="truncated">{job.name}</span>}
        <span className={job.name === null ? undefined : "muted"}>Job {job.id}</span>
      </h2>
      <StateBadge job={job} />
      <SimulatedBadge job={job} />
    </>
  );
  return (
    <Drawer label="Job" heading={heading} onClose={close}>
      <Facts job={job} fabric={fabric} />
      <JobLinks {...props} />
      <MpiCalls job={job} />
    </Drawer>
  );
}

function Facts({ job, fabric }: { job: Job; fabric: Fabric }) {
  const now = useServerTime();
  const present = new Set(fabric.hostKeys);
  const facts = {
    User: job.user,
    Account: job.account,
    Partition: job.partition,
    Cluster: job.cluster,
    Requeued: job.attempt > 0 && countOf(job.attempt, "time"),
    Started: formatMoment(job.start),
    [job.end === null ? "Running for" : "Ran for"]: formatDuration((job.end ?? now) - job.start),
    [countOf(job.hosts.length, "host")]: compressHosts(job.hosts),
    "Not on this map": compressHosts(job.hosts.filter((host) => !present.has(hostKey(host)))),
  };
  return (
    <div className="pane">
      <dl className="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <Fragment key={name}>
                <dt className="muted">{name}</dt>
                <dd>{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
    </div>
  );
}

function JobLinks({ fabric, live, chosen: { job, footprint, spotlight } }: Props) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const directions = [...(spotlight?.directions ?? [])].sort(worstFirst(load, "stall"));
  const count = countOf(new Set(directions.map(linkOf)).size, "link");
  const isRunning = job?.end === null;
  return (
    <section className="pane" aria-label="The job’s links">
      <header>
        <h3 className="truncated">
          {footprint.data ? count : "Links"}{" "}
          <span className="caption">{isRunning ? "most stalled first" : "in its last minute"}</span>
        </h3>
        <LinkColumns />
      </header>
      {!footprint.data && <Pending what="the job’s links" error={footprint.failure} />}
      {footprint.data && directions.length === 0 && (
        <Nothing>
          It reported no traffic on this fabric in {isRunning ? "the" : "its"} last minute.
        </Nothing>
      )}
      <LinkRows
        key={fabric.version}
        fabric={fabric}
        load={load}
        directions={directions.slice(0, MOST_LINKS)}
      />
    </section>
  );
}
