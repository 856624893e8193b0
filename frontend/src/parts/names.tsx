import { Fragment, type ReactNode } from "react";
import type { PortId } from "../api/types";
import { useJobOnce } from "../api/useJob";
import { useWatch } from "../app/watched";
import type { Direction, Fabric } from "../domain/fabric";
import { formatCount } from "../domain/format";
import { isVeiled, jobKey, type JobRef } from "../domain/jobs";
import type { View } from "../domain/view";
import { Link } from "../ui/Link";
import { DirectionName } from "./DirectionName";

export const jobPage = (job: JobRef): Partial<View> => ({ page: "job", job, range: null });

export function nodePage(fabric: Fabric, node: number): Partial<View> {
  const { host, guid } = fabric.node(node);
  return host === null ? { page: "switch", switch: guid } : { page: "host", host };
}

/** Its name and id. The name is fetched if the job comes without one. */
export function JobLink({ job }: { job: JobRef & { name?: string | null } }) {
  if (isVeiled(job)) return job.id;
  return job.name === undefined ? (
    <LookedUpJobLink job={job} />
  ) : (
    <NamedJobLink job={job} name={job.name} />
  );
}

function LookedUpJobLink({ job }: { job: JobRef }) {
  return <NamedJobLink job={job} name={useJobOnce(job)?.name} />;
}

function NamedJobLink({ job, name }: { job: JobRef; name: string | null | undefined }) {
  return (
    <Link to={jobPage(job)}>
      {name ? (
        <>
          <bdi>{name}</bdi> <span className="muted">{job.id}</span>
        </>
      ) : (
        `Job ${job.id}`
      )}
    </Link>
  );
}

interface JobListProps<J> {
  jobs: readonly J[];
  most?: number;
  /** What follows each name. */
  detail?: (job: J) => ReactNode;
}

export function JobLinks<J extends JobRef>({ jobs, most = 3, detail }: JobListProps<J>) {
  return (
    <>
      {jobs.slice(0, most).map((job, index) => (
        <Fragment key={jobKey(job)}>
          {index > 0 && ", "}
          <JobLink job={job} />
          {detail && <> {detail(job)}</>}
        </Fragment>
      ))}
      {jobs.length > most && (
        <span className="muted"> and {formatCount(jobs.length - most)} more</span>
      )}
    </>
  );
}

export function HostLink({ host }: { host: string }) {
  return <Link to={{ page: "host", host }}>{host}</Link>;
}

export function NodeLink({ fabric, node }: { fabric: Fabric; node: number }) {
  return <Link to={nodePage(fabric, node)}>{fabric.label(node)}</Link>;
}

export function DirectionLink({ fabric, direction }: { fabric: Fabric; direction: Direction }) {
  return (
    <Link to={{ page: "link", link: fabric.port(direction) }}>
      <DirectionName fabric={fabric} direction={direction} />
    </Link>
  );
}

/** Its node's name and its number. One that has left the fabric goes by `name`, or by GUID. */
export function PortLink({ port, name }: { port: PortId; name?: string }) {
  const fabric = useWatch()?.fabric;
  return (
    <Link to={{ page: "link", link: port }}>
      <bdi>{fabric?.labelOf(port.guid) ?? name ?? port.guid}</bdi>{" "}
      <span className="muted">port {port.port}</span>
    </Link>
  );
}
