import type { ReplyOf } from "../../api/client";
import { jobParams } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { navigate, useView } from "../../app/useView";
import { formatByteRate, formatBytes, formatNumber } from "../../domain/format";
import { barColumn, bytesColumn, secondsColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await } from "../../ui/Notice";
import { Card, Choice, chosenOf } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { TimeChart } from "../../ui/TimeChart";
import { Value } from "../../ui/Value";
import { useScope, type TabProps } from "./scope";

type Usage = ReplyOf<"/jobs/{id}/usage">;
type HostUsage = Usage["hosts"][number];
type RankUsage = Usage["ranks"][number];

const UNITS = { host: "By host", rank: "By rank" };
const NONE = (
  <>
    Nothing was reported. Run <code>weft-node</code> on the job’s hosts.
  </>
);

function sharedColumns<Row extends Omit<RankUsage, "rank">>(rows: Row[]): Column<Row>[] {
  return [
    {
      name: "Host",
      value: ({ host }) => host,
      cell: ({ host }) => <Link to={{ host, rank: null }}>{host}</Link>,
    },
    secondsColumn("CPU time", (row) => row.cpu_seconds),
    barColumn("Cores busy", "mean", formatNumber, rows, (row) => row.cpu_cores),
    barColumn("Peak memory", "bytes", formatBytes, rows, (row) => row.peak_memory_bytes),
  ];
}

function lustreColumn(name: string, read: (row: HostUsage) => number | null): Column<HostUsage> {
  return {
    ...bytesColumn(name, read),
    cell: (row) => (
      <Value
        of={read(row)}
        format={formatBytes}
        doubt={
          row.lustre_basis === "estimated" && "Estimated: the host was shared with another job"
        }
      />
    ),
  };
}

function UsageTable({ usage: { hosts, ranks }, by }: { usage: Usage; by: keyof typeof UNITS }) {
  if (by === "rank") {
    const rank: Column<RankUsage> = {
      name: "Rank",
      value: (row) => row.rank,
      cell: (row) => <Link to={{ rank: row.rank, host: null }}>Rank {row.rank}</Link>,
    };
    return (
      <Table
        label="Usage by rank"
        columns={[rank, ...sharedColumns(ranks)]}
        rows={ranks}
        rowKey={(row) => `${row.rank} ${row.host}`}
        empty={NONE}
      />
    );
  }
  const columns = [
    ...sharedColumns(hosts),
    lustreColumn("Lustre read", (row) => row.lustre_read_bytes),
    lustreColumn("Lustre written", (row) => row.lustre_written_bytes),
  ];
  return (
    <Table
      label="Usage by host"
      columns={columns}
      rows={hosts}
      rowKey={({ host }) => host}
      first={12}
      empty={NONE}
    />
  );
}

export function ResourcesTab({ job, range }: TabProps) {
  const { host, sort } = useView();
  const by = chosenOf(UNITS, sort);
  const { params, words } = useScope(job);
  const history = useApi("/jobs/{id}/usage/series", params, { range, points: 200, leastStep: 10 });
  const usage = useApi(
    "/jobs/{id}/usage",
    jobParams(job, { by, host: host ?? undefined }),
    paceFor(job),
  );
  const estimated = usage.data?.total.lustre_basis === "estimated";
  const charts = [
    { title: "CPU", format: formatNumber, lines: { "Cores busy": "cpu_cores" } },
    { title: "Memory", format: formatBytes, lines: { Resident: "memory_bytes" } },
    {
      title: "Lustre I/O",
      format: formatByteRate,
      lines: { Read: "lustre_read_bytes_per_second", Written: "lustre_written_bytes_per_second" },
    },
  ] as const;
  return (
    <>
      {charts.map(({ title, format, lines }) => (
        <Card key={title} title={title} note={words} span={4}>
          <Await answer={history} what="the history" reserve>
            {({ series }) => (
              <TimeChart
                label={`${title} over time`}
                format={format}
                period={history.period}
                lines={Object.entries<keyof typeof series>(lines).map(([name, key], hue) => ({
                  name,
                  colour: `hue-${hue}`,
                  points: series[key],
                  estimated: estimated && key.startsWith("lustre"),
                }))}
              />
            )}
          </Await>
        </Card>
      ))}
      <Card
        title="Totals"
        note="over the job’s life"
        tools={
          <Choice
            label="Unit"
            options={UNITS}
            value={by}
            onChange={(unit) => navigate({ sort: unit })}
          />
        }
      >
        <Await answer={usage} what="the totals">
          {(data) => <UsageTable usage={data} by={by} />}
        </Await>
      </Card>
    </>
  );
}
