import type { ReactNode } from "react";
import type { ParamsOf } from "../api/client";
import { useServerTime } from "../api/clock";
import type { ListedJob } from "../api/types";
import { useApi } from "../api/useApi";
import { useIsUser } from "../api/useRole";
import { useView } from "../app/useView";
import { formatDuration } from "../domain/format";
import { jobKey } from "../domain/jobs";
import { compressHosts } from "../domain/names";
import { DAY } from "../domain/timeRange";
import { countColumn, durationColumn, timeColumn } from "../ui/columns";
import { Link } from "../ui/Link";
import { Await, Nothing } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Table, type Column } from "../ui/Table";
import { Unknown } from "../ui/Value";
import { SimulatedBadge, StateBadge } from "./JobBadges";
import { jobPage } from "./names";

function congestionColumn(
  name: string,
  hint: string,
  read: (job: ListedJob) => number | null,
): Column<ListedJob> {
  return {
    ...durationColumn(name, read),
    hint,
    cell(job) {
      const seconds = read(job);
      if (seconds === null) return <Unknown />;
      return <span className={seconds >= 1 ? "warning" : "muted"}>{formatDuration(seconds)}</span>;
    },
  };
}

interface Props {
  jobs: ListedJob[];
  empty: ReactNode;
  first?: number;
  lead?: Column<ListedJob>;
}

export function JobTable({ jobs, lead, ...table }: Props) {
  const now = useServerTime(5);
  const columns: Column<ListedJob>[] = [
    ...(lead ? [lead] : []),
    { name: "Job", value: ({ id }) => id, cell: (job) => <Link to={jobPage(job)}>{job.id}</Link> },
    {
      name: "Name",
      value: ({ name }) => name,
      cell: (job) => (job.name === null ? <Unknown /> : <Link to={jobPage(job)}>{job.name}</Link>),
    },
    { name: "User", value: ({ user }) => user },
    {
      name: "State",
      value: ({ state }) => state,
      cell: (job) => (
        <span className="line">
          <StateBadge job={job} />
          <SimulatedBadge job={job} />
        </span>
      ),
    },
    timeColumn("Started", ({ start }) => start),
    durationColumn("Ran for", ({ start, end }) => Math.round((end ?? now) - start)),
    congestionColumn(
      "Congested",
      "How long congestion held it back",
      (job) => job.suffered_seconds,
    ),
    congestionColumn("Congesting", "How long it caused congestion", (job) => job.caused_seconds),
    countColumn("Hosts", ({ hosts }) => hosts.length),
    { name: "Host list", value: ({ hosts }) => compressHosts(hosts) },
  ];
  return <Table label="Jobs" columns={columns} rows={jobs} rowKey={jobKey} {...table} />;
}

/** The jobs of one device or link, in the view's range or else the last day. */
export function JobsCard({ query }: { query: ParamsOf<"/jobs">["query"] }) {
  const { range } = useView();
  const title = useIsUser() ? "Your jobs" : "Jobs";
  const answer = useApi("/jobs", { query }, { range: range ?? { last: DAY } });
  return (
    <Card title={title} note={range ? undefined : "in the last day"}>
      <Await answer={answer} what="the jobs">
        {({ jobs, next }) => (
          <>
            <JobTable jobs={jobs} empty="None in this period." first={8} />
            {next && <Nothing>These are the latest. Narrow the time range for older ones.</Nothing>}
          </>
        )}
      </Await>
    </Card>
  );
}
