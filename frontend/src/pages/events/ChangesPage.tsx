import { useMemo, useState } from "react";
import { serverTime } from "../../api/clock";
import { topologyQuery } from "../../api/queries";
import type { Incident } from "../../api/types";
import { useApi } from "../../api/useApi";
import { usePolled } from "../../api/usePolled";
import { useRange } from "../../app/useView";
import type { Watched } from "../../app/watched";
import { findChanges, type Change } from "../../domain/changes";
import type { Fabric } from "../../domain/fabric";
import { formatMoment } from "../../domain/format";
import { DAY, periodOf, type TimeRange } from "../../domain/timeRange";
import { EventTable, MOST_EVENTS } from "../../parts/EventTable";
import { PortLink } from "../../parts/names";
import { Badge } from "../../ui/Badge";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";

const OF_TOPOLOGY: Incident["kind"][] = ["link_down", "link_up", "link_degraded", "switch_down", "switch_up", "host_rebooted", "subnet_manager_changed"];
const TONES = { added: "good", removed: "error", moved: "warning", changed: "warning" } as const;

const COLUMNS: Column<Change>[] = [
  { name: "Change", value: ({ what, how }) => `${what} ${how}`, cell: ({ what, how }) => <Badge tone={TONES[how]}>{what} {how}</Badge> },
  {
    name: "Where",
    value: ({ name, port }) => (port ? `${name} port ${port.port}` : name),
    cell: ({ name, port, guid }) => (port ? <PortLink port={port} name={name} /> : <Link to={{ page: "switch", switch: guid }}>{name}</Link>),
  },
  { name: "GUID", value: ({ guid }) => guid },
  { name: "Before", value: ({ before }) => before ?? "" },
  { name: "After", kind: "text", value: ({ after }) => after ?? "" },
];

export function ChangesPage({ fabric }: Watched) {
  const range = useRange(DAY);
  const events = useApi("/events", { query: { fabric: fabric.name, limit: MOST_EVENTS } }, { range });
  return (
    <Page title="Topology changes" tools={<RangePicker range={range} />}>
      <Difference key={JSON.stringify(range)} present={fabric} range={range} />
      <Card title="As they happened" note="also those that were undone">
        <Await answer={events} what="the events">
          {({ events: all, truncated }) => (
            <>
              <EventTable label="Topology events" events={all.filter(({ kind }) => OF_TOPOLOGY.includes(kind))} only={["Severity", "Began", "Lasted", "Kind", "Where", "What happened"]} empty="Nothing came, went or changed its rate in this period." />
              {truncated && <Nothing>These are the latest. Narrow the time range for older ones.</Nothing>}
            </>
          )}
        </Await>
      </Card>
    </Page>
  );
}

function useTopologyAt(fabric: string, at: number | undefined) {
  return usePolled({ ...topologyQuery(fabric, { version: `at ${at}`, at: at ?? 0 }), enabled: at !== undefined });
}

function Difference({ present, range }: { present: Fabric; range: TimeRange }) {
  // The start holds still, since a topology is large.
  const [period] = useState(() => periodOf(range, Math.floor(serverTime())));
  const kept = useApi("/fabrics/{fabric}/history", { path: { fabric: present.name } }, { every: false });
  const from = kept.data && Math.min(period.to, Math.max(period.from, Math.ceil(kept.data.from ?? period.to) + 1));
  const to = "to" in range ? range.to : undefined;
  const [first, last] = [useTopologyAt(present.name, from), useTopologyAt(present.name, to)];
  const [before, after] = [first.data, to === undefined ? present : last.data];
  const changes = useMemo(() => before && after && findChanges(before, after), [before, after]);
  return (
    <Card title="What is different" note={from && `from ${formatMoment(from)} to ${to === undefined ? "now" : formatMoment(to)}`}>
      <Await answer={{ data: changes, failure: kept.failure ?? first.failure ?? last.failure }} what="the topologies">
        {(rows) => <Table label="Differences" columns={COLUMNS} rows={rows} rowKey={(change) => JSON.stringify(change)} empty="The nodes, the cabling and the rates are the same." />}
      </Await>
    </Card>
  );
}
