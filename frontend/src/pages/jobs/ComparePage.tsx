import { Fragment } from "react";
import { serverTime } from "../../api/clock";
import { jobParams, SLOW_POLL_MS } from "../../api/queries";
import type { Report } from "../../api/types";
import { useApi } from "../../api/useApi";
import { navigate, useView } from "../../app/useView";
import { useWatch } from "../../app/watched";
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatPercent,
  formatSeconds,
  type Reading,
} from "../../domain/format";
import { lifeOf } from "../../domain/jobs";
import { StallChart, TrafficChart, jobScope } from "../../parts/FabricChart";
import { jobPage } from "../../parts/names";
import { SearchBox } from "../../parts/SearchBox";
import { Verdict } from "../../parts/Verdict";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Value } from "../../ui/Value";
import { CallTable } from "../job/MpiTab";

type Measure = keyof Report["measures"];

const MEASURES: Record<Measure, [name: string, format: (value: Reading) => string]> = {
  seconds: ["Ran for", formatDuration],
  lost_seconds: ["Time lost to the network", formatSeconds],
  slowdown: ["Share of its time lost", formatPercent],
  mpi_fraction: ["Share of its time in MPI", formatPercent],
  hosts: ["Hosts", formatCount],
  ranks: ["Ranks", formatCount],
  leaves: ["Leaf switches", formatCount],
  fewest_leaves: ["Fewest that would hold it", formatCount],
  mpi_bytes: ["Sent through MPI", formatBytes],
  fabric_bytes: ["Sent on the fabric", formatBytes],
  message_bytes: ["Mean message", formatBytes],
  faults: ["Faults on its paths", formatCount],
  reroutes: ["Reroutes", formatCount],
};

function ratioOf(a: Reading, b: Reading): number | null {
  return a == null || b == null || a === 0 ? null : b / a;
}

function MeasureTable({ a, b }: { a: Report; b: Report }) {
  const columns: Column<Measure>[] = [
    { name: "Measure", value: (measure) => MEASURES[measure][0] },
    ...[a, b].map((report, side): Column<Measure> => ({
      name: `${side === 0 ? "A" : "B"}: ${report.id}`,
      kind: "number",
      value: (measure) => report.measures[measure],
      cell: (measure) => <Value of={report.measures[measure]} format={MEASURES[measure][1]} />,
    })),
    {
      name: "B ÷ A",
      kind: "number",
      value: (measure) => ratioOf(a.measures[measure], b.measures[measure]),
      cell: (measure) => (
        <Value
          of={ratioOf(a.measures[measure], b.measures[measure])}
          format={(ratio) => `${Number(ratio?.toPrecision(3))}×`}
        />
      ),
    },
  ];
  return (
    <Table
      label="Comparison"
      columns={columns}
      rows={Object.keys(MEASURES) as Measure[]}
      rowKey={(measure) => measure}
      empty=""
    />
  );
}

function Side({ report, letter }: { report: Report; letter: string }) {
  return (
    <Card
      title={`${letter}: ${report.name ?? "Job"} ${report.id}`}
      note={[report.user, report.state].filter(Boolean).join(" · ")}
      span={6}
      tools={<Link to={jobPage(report)}>Open the job</Link>}
    >
      <Verdict report={report} />
    </Card>
  );
}

function Calls({ report }: { report: Report }) {
  const answer = useApi("/jobs/{id}/mpi", jobParams(report), { every: SLOW_POLL_MS });
  return (
    <Card title={`MPI calls of ${report.id}`} span={6}>
      <Await answer={answer} what="the calls">
        {({ calls }) => <CallTable calls={calls} brief />}
      </Await>
    </Card>
  );
}

function Histories({ reports }: { reports: Report[] }) {
  const fabric = useWatch()?.status.name;
  const { range } = useView();
  if (fabric === undefined) return null;
  return Object.entries({ Traffic: TrafficChart, Stall: StallChart }).map(([name, Chart]) => (
    <Fragment key={name}>
      {reports.map((report, side) => (
        <Card key={side} title={`${name} of ${report.id}`} span={6}>
          <Chart
            fabric={fabric}
            scope={jobScope(report)}
            range={range ?? lifeOf(report, serverTime())}
          />
        </Card>
      ))}
    </Fragment>
  ));
}

export function ComparePage() {
  const { job, other, range } = useView();
  const params =
    job &&
    other &&
    jobParams(job, { with: other.id, with_cluster: other.cluster, with_attempt: other.attempt });
  const answer = useApi("/jobs/{id}/compare", params, { every: SLOW_POLL_MS });
  const tools = (
    <>
      {range && (
        <button className="button" onClick={() => navigate({ range: null })}>
          Show their whole lives
        </button>
      )}
      <SearchBox
        label="Job A"
        placeholder={job ? `A: job ${job.id}` : "Choose job A"}
        accepts={({ kind }) => kind === "Job"}
        onChoose={({ view }) => navigate({ job: view.job })}
      />
      <SearchBox
        label="Job B"
        placeholder={other ? `B: job ${other.id}` : "Choose job B"}
        accepts={({ kind }) => kind === "Job"}
        onChoose={({ view }) => navigate({ other: view.job })}
      />
    </>
  );
  return (
    <Page title="Compare two jobs" tools={tools}>
      {params ? (
        <Await answer={answer} what="the comparison">
          {({ a, b, summary, reasons }) => (
            <>
              <Side report={a} letter="A" />
              <Side report={b} letter="B" />
              <Card title="What differs" span={6}>
                <p>
                  <strong>{summary}</strong>
                </p>
                <ul className="bullets">
                  {reasons.map(({ message }) => (
                    <li key={message}>{message}</li>
                  ))}
                </ul>
              </Card>
              <Card title="Side by side" span={6}>
                <MeasureTable a={a} b={b} />
              </Card>
              <Histories reports={[a, b]} />
              <Calls report={a} />
              <Calls report={b} />
            </>
          )}
        </Await>
      ) : (
        <Nothing>
          Choose {job || other ? "the other job" : "two jobs"} above, by id, name or user.
        </Nothing>
      )}
    </Page>
  );
}
