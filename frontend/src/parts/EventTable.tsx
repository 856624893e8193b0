import { useServerTime } from "../api/clock";
import { atMoment } from "../api/queries";
import type { Incident } from "../api/types";
import { useApi } from "../api/useApi";
import { useIsAdmin } from "../api/useRole";
import { useView } from "../app/useView";
import { portKey } from "../domain/fabric";
import { formatDuration, formatMoment, formatTerm } from "../domain/format";
import { DAY } from "../domain/timeRange";
import { Badge } from "../ui/Badge";
import { timeColumn } from "../ui/columns";
import { Await, Nothing } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Table, type Column } from "../ui/Table";
import { AcknowledgeButton, SilenceButton } from "./triage";
import { HostLink, PortLink } from "./names";

export const MOST_EVENTS = 2000;
const TONES = { info: undefined, warning: "warning", critical: "error" } as const;

/** The incidents that are open, now or at a past moment. */
export function useIncidents(fabric: string, at: number | null = null) {
  return useApi("/fabrics/{fabric}/health", { path: { fabric }, query: atMoment(at) });
}

export function Severity({ severity }: Pick<Incident, "severity">) {
  return <Badge tone={TONES[severity]}>{severity}</Badge>;
}

/** What has been done about all of some events. */
export function Triage({ events }: { events: Incident[] }) {
  const seen = events.every(({ acknowledged }) => acknowledged) && events[0]?.acknowledged;
  return (
    <span className="line">
      {seen && (
        <Badge tone="good" title={formatMoment(seen.at)}>
          acknowledged
        </Badge>
      )}
      {events.length > 0 && events.every(({ silenced }) => silenced) && <Badge>silenced</Badge>}
      {events.some(
        ({ ended, acknowledged, silenced }) => ended === null && !acknowledged && !silenced,
      ) && <Badge>new</Badge>}
    </span>
  );
}

function columnsAt(now: number): Column<Incident>[] {
  return [
    {
      name: "Severity",
      value: ({ severity }) => severity,
      cell: ({ severity }) => <Severity severity={severity} />,
    },
    timeColumn("Began", ({ at }) => at),
    {
      name: "Lasted",
      unit: "s",
      value: ({ at, ended }) => Math.round((ended ?? now) - at),
      cell: ({ at, ended }) =>
        ended === null ? (
          <strong>open for {formatDuration(now - at)}</strong>
        ) : (
          ended > at && formatDuration(ended - at)
        ),
    },
    { name: "Kind", value: ({ kind }) => kind, cell: ({ kind }) => formatTerm(kind) },
    {
      name: "Where",
      value: ({ port, hosts }) => (port ? portKey(port) : hosts.join(" ")),
      cell: ({ port, hosts: [host] }) =>
        port?.port ? <PortLink port={port} /> : host !== undefined && <HostLink host={host} />,
    },
    {
      name: "What happened",
      kind: "text",
      value: ({ message }) => message,
      cell: ({ message, acknowledged }) => (
        <>
          {message}
          {acknowledged?.comment && <p className="muted">“{acknowledged.comment}”</p>}
        </>
      ),
    },
    {
      name: "Triage",
      value: ({ acknowledged, silenced }) =>
        [acknowledged && "acknowledged", silenced && "silenced"].filter(Boolean).join(" "),
      cell: (event) => <Triage events={[event]} />,
    },
  ];
}

const ACTIONS: Column<Incident> = {
  name: "Actions",
  cell: (event) => (
    <span className="line">
      <AcknowledgeButton events={[event]} />
      <SilenceButton
        fabric={event.fabric}
        port={event.port}
        kind={event.kind}
        host={event.hosts.length === 1 ? event.hosts[0] : undefined}
      />
    </span>
  ),
};

interface Props {
  label?: string;
  events: Incident[];
  empty: string;
  first?: number;
  /** The names of the columns to keep. The default is all, with an admin's buttons. */
  only?: string[];
}

export function EventTable({ label = "Events", events, only, ...table }: Props) {
  const columns = [...columnsAt(useServerTime(5)), ...(useIsAdmin() ? [ACTIONS] : [])];
  return (
    <Table
      label={label}
      columns={columns.filter(({ name }) => only?.includes(name) ?? true)}
      rows={events}
      rowKey={({ id }) => id}
      {...table}
    />
  );
}

/** The events of one device or link, in the view's range or else the last week. */
export function EventsCard({
  fabric,
  host,
  concerns,
}: {
  fabric: string;
  host?: string;
  concerns?: (event: Incident) => boolean;
}) {
  const { range } = useView();
  const answer = useApi(
    "/events",
    { query: { fabric, host, limit: MOST_EVENTS } },
    { range: range ?? { last: 7 * DAY } },
  );
  return (
    <Card title="Events" note={range ? undefined : "in the last 7 days"}>
      <Await answer={answer} what="the events">
        {({ events, truncated }) => (
          <>
            <EventTable
              events={events.filter(concerns ?? Boolean)}
              empty="None in this period."
              first={8}
            />
            {truncated && (
              <Nothing>
                Only the fabric’s latest events were searched. Narrow the time range for older ones.
              </Nothing>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}
