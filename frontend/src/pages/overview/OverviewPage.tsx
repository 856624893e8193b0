import type { ReplyOf } from "../../api/client";
import { SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { useSweeps } from "../../api/useLive";
import { useIsUser } from "../../api/useRole";
import type { Watched } from "../../app/watched";
import { formatRate, formatSeconds } from "../../domain/format";
import { jobKey } from "../../domain/jobs";
import { rankLinks } from "../../domain/ranking";
import { DAY, type TimeRange } from "../../domain/timeRange";
import { DirectionTable } from "../../parts/DirectionTable";
import { EventTable } from "../../parts/EventTable";
import { JobLink } from "../../parts/names";
import { useCongestion } from "../../parts/trees";
import { TreeTable } from "../../parts/TreeTable";
import { useChartRange } from "../../parts/useChartRange";
import { barColumn, numberColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";
import { TierCards } from "./TierCards";
import { Tiles } from "./Tiles";

const ROWS = 7;

export function OverviewPage(watched: Watched) {
  const { fabric, status } = watched;
  const range = useChartRange(fabric.name);
  return (
    <Page title="Overview" tools={<RangePicker range={range} />}>
      <Tiles {...watched} />
      {!status.imported && <Congestion {...watched} />}
      <LatestEvents fabric={fabric.name} />
      {!status.imported && (
        <>
          <TierCards {...watched} range={range} />
          <TopJobs fabric={fabric.name} />
          <TopLinks {...watched} />
          <TopCalls range={range} />
        </>
      )}
    </Page>
  );
}

function Congestion({ fabric }: Watched) {
  const answer = useCongestion(fabric.name);
  const routing = answer.data?.adaptive_routing;
  const note =
    routing === "on" || routing === "suspected"
      ? `adaptive routing is ${routing}, so jobs’ paths are estimates`
      : "the worst first";
  return (
    <Card
      title="Congestion now"
      note={note}
      tools={<Link to={{ page: "events", tab: "congestion", range: null }}>Earlier episodes</Link>}
    >
      <Await answer={answer} what="the congestion">
        {({ diagnosed, trees }) =>
          diagnosed ? (
            <TreeTable fabric={fabric} trees={trees} />
          ) : (
            <Nothing>
              Not known: it takes fresh counters and the switches’ forwarding tables.
            </Nothing>
          )
        }
      </Await>
    </Card>
  );
}

function LatestEvents({ fabric }: { fabric: string }) {
  const answer = useApi("/events", { query: { fabric, limit: 50 } }, { range: { last: DAY } });
  return (
    <Card
      title="What is new"
      note="events of the last day"
      tools={<Link to={{ page: "events", range: null }}>All events</Link>}
    >
      <Await answer={answer} what="the events">
        {({ events }) => (
          <EventTable
            events={events}
            first={3}
            only={["Severity", "Began", "Lasted", "Where", "What happened", "Triage"]}
            empty="Nothing has happened."
          />
        )}
      </Await>
    </Card>
  );
}

type Sender = ReplyOf<"/fabrics/{fabric}/jobs">["jobs"][number];

function TopJobs({ fabric }: { fabric: string }) {
  const answer = useApi("/fabrics/{fabric}/jobs", { path: { fabric } });
  const jobs = [...(answer.data?.jobs ?? [])].sort(
    (a, b) => b.bytes_per_second - a.bytes_per_second,
  );
  const columns: Column<Sender>[] = [
    { name: "Job", value: ({ id }) => id, cell: (job) => <JobLink job={job} /> },
    barColumn("Sending", "bytes/s", formatRate, jobs, (job) => job.bytes_per_second),
  ];
  return (
    <Card
      title="Top jobs"
      note="now"
      span={4}
      tools={<Link to={{ page: "jobs", range: null }}>All jobs</Link>}
    >
      <Await answer={answer} what="the jobs">
        {() => (
          <Table
            label="Top jobs"
            columns={columns}
            rows={jobs}
            rowKey={jobKey}
            first={ROWS}
            empty="No job is sending on this fabric."
          />
        )}
      </Await>
    </Card>
  );
}

function TopLinks({ fabric, live }: Watched) {
  useSweeps(live);
  const directions = rankLinks(live.loadOn(fabric), "utilization", 50);
  return (
    <Card
      title="Top links"
      note="now"
      span={4}
      tools={<Link to={{ page: "map", range: null }}>Map</Link>}
    >
      <DirectionTable
        label="Top links"
        {...{ fabric, live, directions }}
        first={ROWS}
        empty="No link that was read is busy."
      />
    </Card>
  );
}

type Call = ReplyOf<"/mpi/calls">["calls"][number];

function TopCalls({ range }: { range: TimeRange }) {
  const answer = useApi("/mpi/calls", {}, { range, every: SLOW_POLL_MS });
  const whose = useIsUser() ? "your" : "the";
  const calls = answer.data?.calls ?? [];
  const columns: Column<Call>[] = [
    { name: "Call", value: (call) => call.function },
    numberColumn("Count", ({ count }) => count),
    barColumn("Time", "s", formatSeconds, calls, ({ seconds }) => seconds),
  ];
  return (
    <Card title="Top MPI calls" note={`of ${whose} jobs in this period`} span={4}>
      <Await answer={answer} what="the calls">
        {() => (
          <Table
            label="Top MPI calls"
            columns={columns}
            rows={calls}
            rowKey={(call) => call.function}
            first={ROWS}
            empty={
              <>
                None reported. Start jobs with <code>LD_PRELOAD=libweft-mpi.so</code>.
              </>
            }
          />
        )}
      </Await>
    </Card>
  );
}
