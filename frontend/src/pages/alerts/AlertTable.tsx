import type { ReplyOf } from "../../api/client";
import { useServerTime } from "../../api/clock";
import { useIsAdmin } from "../../api/useRole";
import { portKey } from "../../domain/fabric";
import { formatCount, formatTerm } from "../../domain/format";
import { Severity } from "../../parts/EventTable";
import { HostLink, JobLink, PortLink } from "../../parts/names";
import { SilenceButton } from "../../parts/triage";
import { Badge } from "../../ui/Badge";
import { durationColumn, timeColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Nothing } from "../../ui/Notice";
import { Table, type Column } from "../../ui/Table";

type Alerts = ReplyOf<"/alerts">;
type Alert = Alerts["alerts"][number];

const STATE_TONES = { pending: undefined, firing: "error", resolved: "good" } as const;

function Subject({
  alert: {
    job,
    port,
    node,
    hosts: [host],
  },
}: {
  alert: Alert;
}) {
  if (job) return <JobLink job={job} />;
  if (port?.port) return <PortLink port={port} name={node ?? undefined} />;
  if (port) return <Link to={{ page: "switch", switch: port.guid }}>{node ?? port.guid}</Link>;
  return host !== undefined && <HostLink host={host} />;
}

function columnsAt(now: number): Column<Alert>[] {
  return [
    {
      name: "Severity",
      value: ({ severity }) => severity,
      cell: ({ severity }) => <Severity severity={severity} />,
    },
    {
      name: "State",
      value: ({ state, ending, silenced }) =>
        [ending ?? state, silenced && "silenced"].filter(Boolean).join(" "),
      cell: ({ state, ending, silenced }) => (
        <span className="line">
          <Badge tone={ending && ending !== "recovered" ? undefined : STATE_TONES[state]}>
            {(ending ?? state).replace("_", " ")}
          </Badge>
          {silenced && <Badge>silenced</Badge>}
        </span>
      ),
    },
    timeColumn("Since", ({ since }) => since),
    durationColumn("Lasted", ({ since, ended }) => Math.round((ended ?? now) - since)),
    {
      name: "Rule",
      value: ({ rule }) => rule,
      cell: ({ rule, on }) => (on === "incident" ? formatTerm(rule) : rule),
    },
    {
      name: "Where",
      value: ({ job, port, hosts }) => job?.id ?? (port ? portKey(port) : hosts.join(" ")),
      cell: (alert) => <Subject alert={alert} />,
    },
    { name: "What is wrong", kind: "text", value: ({ message }) => message },
  ];
}

const ACTIONS: Column<Alert> = {
  name: "Actions",
  cell: ({ fabric, port, rule, job, state, silenced }) =>
    state !== "resolved" &&
    !silenced && <SilenceButton {...{ fabric, port, rule }} job={job?.id} />,
};

export function AlertTable({
  label,
  list: { alerts, truncated },
  empty,
}: {
  label: string;
  list: Alerts;
  empty: string;
}) {
  const columns = [...columnsAt(useServerTime(5)), ...(useIsAdmin() ? [ACTIONS] : [])];
  return (
    <>
      <Table
        label={label}
        columns={columns}
        rows={alerts}
        rowKey={({ id, since }) => `${id} ${since}`}
        empty={empty}
      />
      {truncated && (
        <Nothing>
          These are the first {formatCount(alerts.length)}. Choose a rule for more of its own.
        </Nothing>
      )}
    </>
  );
}
