import type { ReplyOf } from "../../api/client";
import { jobParams, SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { navigate, useView } from "../../app/useView";
import { formatCount, formatSeconds } from "../../domain/format";
import { Readings } from "../../parts/Readings";
import { Badge } from "../../ui/Badge";
import {
  barColumn,
  bytesColumn,
  countColumn,
  fractionColumn,
  secondsColumn,
} from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Choice, chosenOf } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Value } from "../../ui/Value";
import { MatrixCard } from "./MatrixCard";
import { NoRanks } from "./MpiTab";
import { RankBars } from "./RankBars";
import { useScope, type TabProps } from "./scope";

export type Ranks = ReplyOf<"/jobs/{id}/mpi/ranks">;
type Row = Ranks["rows"][number];

const UNITS = { rank: "By rank", host: "By host" };

function columnsFor(rows: Row[], by: keyof typeof UNITS): Column<Row>[] {
  return [
    by === "rank"
      ? {
          name: "Rank",
          value: ({ rank }) => rank,
          cell: ({ rank }) => <Link to={{ rank, host: null, tab: "mpi" }}>Rank {rank}</Link>,
        }
      : countColumn("Ranks", ({ ranks }) => ranks),
    {
      name: "Host",
      value: ({ host }) => host,
      cell: ({ host }) => <Link to={{ host, rank: null, tab: "mpi" }}>{host}</Link>,
    },
    {
      name: "State",
      value: ({ state }) => state,
      cell: ({ state }) => <Badge tone={state === "lost" ? "error" : undefined}>{state}</Badge>,
    },
    barColumn("Computing", "s", formatSeconds, rows, (row) => row.compute_seconds),
    secondsColumn("In MPI", (row) => row.mpi_seconds),
    fractionColumn("Share in MPI", "stall", (row) => row.mpi_share),
    countColumn("Calls", ({ count }) => count),
    bytesColumn("Point to point", (row) => row.p2p_bytes),
    bytesColumn("Collective", (row) => row.collective_bytes),
    bytesColumn("One-sided", (row) => row.rma_bytes),
    bytesColumn("File I/O", (row) => row.io_bytes),
  ];
}

function Imbalance({ ranks: { imbalance, rows } }: { ranks: Ranks }) {
  if (rows.length === 0) return <NoRanks />;
  if (!imbalance) return <Nothing>The ranks did not report how long they ran.</Nothing>;
  const { least, mean, most, slowest_rank: rank, slowest_host: host } = imbalance;
  return (
    <>
      <Readings
        of={{
          "Lost to imbalance": <Value of={imbalance.wasted_share} />,
          "Least computing": formatSeconds(least),
          Mean: formatSeconds(mean),
          Most: formatSeconds(most),
        }}
      />
      <p className="muted">
        The others wait for rank {rank}, on {host}.
      </p>
      <RankBars rows={rows} />
    </>
  );
}

export function RanksTab({ job }: TabProps) {
  const { range, sort } = useView();
  const by = chosenOf(UNITS, sort);
  const { query, words } = useScope(job);
  const answer = useApi("/jobs/{id}/mpi/ranks", jobParams(job, { ...query, by }), {
    range,
    every: Math.max(SLOW_POLL_MS, paceFor(job).every),
  });
  const choice = (
    <Choice
      label="Unit"
      options={UNITS}
      value={by}
      onChange={(unit) => navigate({ sort: unit, cells: null })}
    />
  );
  return (
    <>
      <MatrixCard key={by} job={job} by={by} tools={choice} />
      <Card title="Imbalance" note={words} span={6}>
        <Await answer={answer} what="the ranks">
          {(ranks) => <Imbalance ranks={ranks} />}
        </Await>
      </Card>
      <Card title={by === "rank" ? "Ranks" : "Hosts"} note={words}>
        <Await answer={answer} what="the ranks">
          {({ rows, total }) => (
            <>
              <Table
                label="Ranks"
                columns={columnsFor(rows, by)}
                rows={rows}
                rowKey={({ launch, rank, host }) => JSON.stringify([launch, rank, host])}
                first={12}
                empty="None has reported."
              />
              {total > rows.length && (
                <Nothing>
                  These are the first {formatCount(rows.length)} of {formatCount(total)}. Choose a
                  host for its ranks.
                </Nothing>
              )}
            </>
          )}
        </Await>
      </Card>
    </>
  );
}
