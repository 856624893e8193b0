import type { ReplyOf } from "../../api/client";
import { serverTime } from "../../api/clock";
import { statusQuery } from "../../api/queries";
import type { FabricStatus } from "../../api/types";
import { useApi } from "../../api/useApi";
import { usePolled } from "../../api/usePolled";
import {
  formatByteRate,
  formatBytes,
  formatCount,
  formatDuration,
  formatNumber,
  formatSeconds,
  formatTerm,
} from "../../domain/format";
import { Badge } from "../../ui/Badge";
import {
  bytesColumn,
  countColumn,
  durationColumn,
  secondsColumn,
  timeColumn,
} from "../../ui/columns";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Facts, Page } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

type Self = ReplyOf<"/self">;
type Sender = Self["senders"][number];
type Tier = ReplyOf<"/storage">["tiers"][number];

const PROBLEMS: Column<Self["problems"][number]>[] = [
  {
    name: "Severity",
    value: ({ severity }) => severity,
    cell: ({ severity }) => (
      <Badge tone={severity === "critical" ? "error" : "warning"}>{severity}</Badge>
    ),
  },
  { name: "Kind", value: ({ kind }) => formatTerm(kind) },
  { name: "Of", value: ({ subject }) => subject },
  { name: "What is wrong", kind: "text", value: ({ message }) => message },
];

const stateOf = ({ imported, stale }: FabricStatus) =>
  imported ? "imported" : stale ? "stale" : "live";

const FABRICS: Column<FabricStatus>[] = [
  { name: "Fabric", value: ({ name }) => name },
  {
    name: "State",
    value: stateOf,
    cell: (one) => (
      <Badge tone={one.imported ? undefined : one.stale ? "warning" : "good"}>{stateOf(one)}</Badge>
    ),
  },
  timeColumn("Last sweep", ({ last_sweep }) => last_sweep?.at),
  secondsColumn("It took", ({ last_sweep }) => last_sweep?.seconds),
  countColumn("Ports read", ({ last_sweep }) => last_sweep?.ports),
  countColumn("Failed", ({ last_sweep }) => last_sweep?.failed),
  countColumn("Requests", ({ requests }) => requests.sent),
  countColumn("Timeouts", ({ requests }) => requests.timeouts),
  {
    name: "Forwarding tables",
    value: ({ routes }) => `${formatCount(routes.tables)} of ${formatCount(routes.switches)}`,
  },
  timeColumn("Topology read", ({ discovered }) => discovered),
  {
    name: "Subnet manager",
    value: ({ subnet_manager: manager }) => manager && (manager.name ?? manager.guid),
  },
];

const SENDERS: Column<Sender>[] = [
  { name: "Program", value: ({ program }) => program },
  { name: "Host", value: ({ host }) => host },
  {
    name: "State",
    value: ({ silent }) => (silent ? "silent" : "sending"),
    cell: ({ silent }) => (
      <Badge tone={silent ? "warning" : "good"}>{silent ? "silent" : "sending"}</Badge>
    ),
  },
  { name: "Version", value: ({ version }) => version },
  timeColumn("Last heard", ({ last_seen }) => last_seen),
  countColumn("Batches waiting", (sender) => sender.waiting_batches),
  bytesColumn("Spool", (sender) => sender.waiting_bytes),
  bytesColumn("Its limit", (sender) => sender.limit_bytes),
  countColumn("Dropped", ({ dropped }) => dropped),
  countColumn("Damaged", ({ damaged }) => damaged),
  { ...secondsColumn<Sender>("Clock off by", ({ skew_seconds: skew }) => skew && Math.abs(skew)) },
];

const TIERS: Column<Tier>[] = [
  {
    name: "Data",
    value: ({ name }) =>
      ({
        raw: "Raw samples",
        minute: "Minute rollups",
        hour: "Hour rollups",
        reports: "Jobs’ reports",
      })[name],
  },
  bytesColumn("On disk", ({ bytes }) => bytes),
  timeColumn("Oldest partition", ({ oldest }) => oldest),
  durationColumn("Kept for", (tier) => tier.keep_seconds),
  {
    ...bytesColumn<Tier>("Budget", (tier) => tier.budget_bytes),
    cell: ({ budget_bytes: budget }) => (budget === null ? "none" : formatBytes(budget)),
  },
  bytesColumn("Growth a day", ({ forecast }) => forecast?.bytes_per_day),
  bytesColumn("Once full", ({ forecast }) => forecast?.bytes),
];

function serverFacts({ version, started, database, ingest }: Self) {
  return {
    Version: version,
    "Up for": formatDuration(serverTime() - started),
    Database: database.ok ? (
      `${database.private ? "private" : "external"}, answering`
    ) : (
      <span className="problem">{database.error}</span>
    ),
    Receiving: `${formatNumber(ingest.batches_per_second)} batches/s · ${formatByteRate(ingest.bytes_per_second)}`,
    "A commit takes": formatSeconds(ingest.mean_seconds),
    "Batches committed": formatCount(ingest.committed),
    Deferred: formatCount(ingest.deferred),
    Failed: formatCount(ingest.failed),
    Damaged: formatCount(ingest.damaged),
  };
}

/** Weft's own health. */
export function HealthPage() {
  const self = useApi("/self", {});
  const status = usePolled(statusQuery);
  const storage = useApi("/storage", {}, { every: 60_000 });
  const badge = self.data && !self.failure && (
    <Badge tone={self.data.ok ? "good" : "error"}>
      {self.data.ok ? "healthy" : "needs attention"}
    </Badge>
  );
  return (
    <Page title="Weft’s own health" badges={badge}>
      <Await answer={self} what="the server’s state">
        {(server) => (
          <>
            <Facts inline facts={serverFacts(server)} />
            {server.problems.length > 0 && (
              <Card title="Problems">
                <Table
                  label="Problems"
                  columns={PROBLEMS}
                  rows={server.problems}
                  rowKey={({ kind, subject, message }) => kind + subject + message}
                  empty=""
                />
              </Card>
            )}
          </>
        )}
      </Await>
      <Card title="Collection">
        <Await answer={status} what="the fabrics">
          {({ fabrics }) => (
            <Table
              label="Fabrics"
              columns={FABRICS}
              rows={fabrics}
              rowKey={({ name }) => name}
              empty="No collector has reported."
            />
          )}
        </Await>
      </Card>
      <Card title="Senders" note="collectors, node daemons and hooks; those in trouble first">
        <Await answer={self} what="the senders">
          {({ senders, sender_count: count }) => (
            <>
              <Table
                label="Senders"
                columns={SENDERS}
                rows={senders}
                rowKey={({ program, host, spool }) => program + host + spool}
                first={10}
                empty="None has reported its state since weftd started."
              />
              {count > senders.length && (
                <Nothing>{formatCount(count - senders.length)} more are not listed.</Nothing>
              )}
            </>
          )}
        </Await>
      </Card>
      <Card
        title="Storage"
        note={storage.data && `${formatBytes(storage.data.database_bytes)} in the database`}
      >
        <Await answer={storage} what="the storage">
          {({ tiers, corrupt_blocks: corrupt }) => (
            <>
              {corrupt.length > 0 && (
                <p className="problem">
                  {formatCount(corrupt.length)} blocks of counters are damaged.{" "}
                  <code>weft storage</code> lists them.
                </p>
              )}
              <Table
                label="Storage"
                columns={TIERS}
                rows={tiers}
                rowKey={({ name }) => name}
                empty="Nothing is stored."
              />
            </>
          )}
        </Await>
      </Card>
    </Page>
  );
}
