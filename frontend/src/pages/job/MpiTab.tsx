import { jobParams } from "../../api/queries";
import type { MpiProfile } from "../../api/types";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { adjust, useView } from "../../app/useView";
import {
  countOf,
  formatByteRate,
  formatBytes,
  formatNumber,
  formatPercent,
  formatSeconds,
  formatSizeRange,
  formatTerm,
} from "../../domain/format";

import { Badge } from "../../ui/Badge";
import { barColumn, bytesColumn, countColumn, numberColumn, secondsColumn } from "../../ui/columns";
import { Chip } from "../../ui/Filters";
import { Await, Nothing } from "../../ui/Notice";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { TimeChart } from "../../ui/TimeChart";
import { useScope, type TabProps } from "./scope";

type Totals = Pick<MpiProfile["calls"][string], "count" | "bytes" | "seconds">;

const NAMES: Record<string, string> = {
  non_blocking: "Non-blocking",
  waiting: "Waiting for non-blocking",
  p2p: "Point to point",
  rma: "One-sided",
  io: "File I/O",
};

export function NoRanks() {
  return (
    <Nothing>
      No rank has reported. Start jobs with <code>LD_PRELOAD=libweft-mpi.so</code>, and run{" "}
      <code>weft-node</code> on their hosts.
    </Nothing>
  );
}

function rowsOf<T extends Totals>(totals: Record<string, T>) {
  return Object.entries(totals)
    .map(([name, row]) => ({ name, ...row }))
    .sort((a, b) => b.seconds - a.seconds || b.bytes - a.bytes);
}

/** Unless `brief`, choosing a call narrows the page's sizes and charts to it. */
export function CallTable({ calls, brief }: { calls: MpiProfile["calls"]; brief?: boolean }) {
  const { kind: chosen } = useView();
  const rows = rowsOf(calls);
  type Row = (typeof rows)[number];
  const pick = ({ name }: Row) => (
    <button
      className="pick"
      aria-pressed={name === chosen}
      title="Show its sizes and its history"
      onClick={() => adjust({ kind: name === chosen ? null : name })}
    >
      {name}
    </button>
  );
  const columns: Column<Row>[] = [
    { name: "Call", value: ({ name }) => name, cell: brief ? undefined : pick },
    ...(brief ? [] : [{ name: "Mode", value: ({ mode }: Row) => mode.replace("_", "-") }]),
    countColumn("Count", ({ count }) => count),
    bytesColumn("Data", ({ bytes }) => bytes),
    secondsColumn("Each", ({ seconds, count }) => seconds / count),
    barColumn("Time", "s", formatSeconds, rows, ({ seconds }) => seconds),
  ];
  return (
    <Table
      label="MPI calls"
      columns={columns}
      rows={rows}
      rowKey={({ name }) => name}
      first={12}
      empty="No calls."
    />
  );
}

function SizeTable({ sizes }: Pick<MpiProfile, "sizes">) {
  const columns: Column<(typeof sizes)[number]>[] = [
    {
      name: "Size",
      unit: "from, bytes",
      value: ({ smallest }) => smallest,
      cell: ({ smallest, largest }) => formatSizeRange(smallest, largest),
    },
    barColumn("Messages", "count", formatNumber, sizes, ({ count }) => count),
    barColumn("Data", "bytes", formatBytes, sizes, ({ bytes }) => bytes),
    secondsColumn("Time", ({ seconds }) => seconds),
  ];
  return (
    <Table
      label="Message sizes"
      columns={columns}
      rows={sizes}
      rowKey={({ smallest }) => smallest}
      empty="No message was counted by size."
    />
  );
}

function TotalsTable({ label, totals }: { label: string; totals: Record<string, Totals> }) {
  const rows = rowsOf(totals).filter(({ name, count }) => count > 0 || name.endsWith("blocking"));

  const columns: Column<(typeof rows)[number]>[] = [
    { name: label, value: ({ name }) => NAMES[name] ?? formatTerm(name) },
    countColumn("Count", ({ count }) => count),
    bytesColumn("Data", ({ bytes }) => bytes),
    barColumn("Time", "s", formatSeconds, rows, ({ seconds }) => seconds),
  ];
  return (
    <Table
      label={label}
      columns={columns}
      rows={rows}
      rowKey={({ name }) => name}
      empty="No calls."
    />
  );
}

export function MpiTab(props: TabProps) {
  const { job } = props;
  const { range, kind, rank } = useView();
  const { params, words } = useScope(job);
  const answer = useApi("/jobs/{id}/mpi", params, { ...paceFor(job), range });
  return (
    <Await answer={answer} what="the MPI profile">
      {(profile) => {
        if (profile.ranks === 0)
          return (
            <Card title="MPI calls" note={words}>
              <NoRanks />
            </Card>
          );
        const call = kind !== null && Object.hasOwn(profile.calls, kind) ? kind : undefined;
        const chip = call && <Chip onRemove={() => adjust({ kind: null })}>{call}</Chip>;
        const incomplete = profile.incomplete && (
          <Badge tone="warning" title="A rank went away without reaching MPI_Finalize">
            incomplete
          </Badge>
        );
        return (
          <>
            <Card
              title="Top calls"
              note={[words, rank === null && countOf(profile.ranks, "rank"), profile.library]
                .filter(Boolean)
                .join(" · ")}
              span={6}
              tools={incomplete}
            >
              <CallTable calls={profile.calls} />
            </Card>
            <Card title="Message sizes" span={6} tools={chip}>
              <SizeTable sizes={profile.calls[call ?? ""]?.sizes ?? profile.sizes} />
            </Card>
            <Card title="Blocking and non-blocking" span={6}>
              <TotalsTable label="Mode" totals={profile.modes} />
            </Card>
            <Card title="Kinds of call" span={6}>
              <TotalsTable label="Kind" totals={profile.categories} />
            </Card>
            <History {...props} call={call} />
            <Variables {...props} profile={profile} />
          </>
        );
      }}
    </Await>
  );
}

function History({ job, range, call }: TabProps & { call: string | undefined }) {
  const { query } = useScope(job);
  const answer = useApi("/jobs/{id}/mpi/series", jobParams(job, { ...query, function: call }), {
    range,
    points: 200,
    leastStep: 10,
  });
  const { period } = answer;
  return (
    <>
      <Card title="Share of time in MPI" note={call} span={6}>
        <Await answer={answer} what="the history" reserve>
          {({ series }) => (
            <TimeChart
              label="Share of time in MPI"
              format={formatPercent}
              most={1}
              period={period}
              lines={[{ name: call ?? "All calls", colour: "accent", points: series.mpi_share }]}
            />
          )}
        </Await>
      </Card>
      <Card title="Data through MPI" note={call} span={6}>
        <Await answer={answer} what="the history" reserve>
          {({ series }) => {
            const parts = call
              ? { [call]: series.bytes_per_second }
              : {
                  "Point to point": series.p2p_bytes_per_second,
                  Collective: series.collective_bytes_per_second,
                  "One-sided": series.rma_bytes_per_second,
                  "File I/O": series.io_bytes_per_second,
                };
            const lines = Object.entries(parts)
              .map(([name, points = []], hue) => ({
                name,
                colour: `hue-${hue}`,
                points,
              }))
              .filter(({ points }, index) => index === 0 || points.some(([, value]) => value));
            return (
              <TimeChart
                stacked
                label="Data through MPI"
                format={formatByteRate}
                period={period}
                lines={lines}
              />
            );
          }}
        </Await>
      </Card>
    </>
  );
}

function Variables({
  job,
  range,
  profile: { variables, controls },
}: TabProps & { profile: MpiProfile }) {
  const { q } = useView();
  const answer = useApi("/jobs/{id}/mpi/variables", useScope(job).params, {
    range,
    points: 200,
    leastStep: 10,
  });
  const chosen =
    variables.find(({ name }) => name === q)?.name ??
    (variables.find(({ peak }) => peak > 0) ?? variables[0])?.name;
  const points = answer.data?.variables.find(({ name }) => name === chosen)?.points ?? [];
  const columns: Column<(typeof variables)[number]>[] = [
    {
      name: "Variable",
      value: ({ name }) => name,
      cell: ({ name }) => (
        <button className="pick" aria-pressed={name === chosen} onClick={() => adjust({ q: name })}>
          {name}
        </button>
      ),
    },
    numberColumn("Sum over ranks", ({ value }) => value),
    numberColumn("Highest of a rank", ({ peak }) => peak),
  ];
  const settings: Column<(typeof controls)[number]>[] = [
    { name: "Setting", value: ({ name }) => name },
    { name: "Source", value: ({ source }) => source },
    { name: "Value", kind: "text", value: ({ value }) => value },
  ];
  return (
    <>
      <Card title="MPI_T variables" span={chosen === undefined ? 12 : 6}>
        <Table
          label="MPI_T variables"
          columns={columns}
          rows={variables}
          rowKey={({ name }) => name}
          first={8}
          empty="The job’s MPI library offered none."
        />
      </Card>
      {chosen !== undefined && (
        <Card title={chosen} note="summed over ranks" span={6} pinned>
          <Await answer={answer} what="the history" reserve>
            {() => (
              <TimeChart
                label="The variable over time"
                format={formatNumber}
                period={answer.period}
                lines={[{ name: chosen, colour: "hue-0", points }]}
              />
            )}
          </Await>
        </Card>
      )}
      {controls.length > 0 && (
        <Card title="The library’s settings" note="MPI_T control variables">
          <Table
            label="MPI settings"
            columns={settings}
            rows={controls}
            rowKey={({ name }) => name}
            first={5}
            empty=""
          />
        </Card>
      )}
    </>
  );
}
