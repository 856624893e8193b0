import type { ReplyOf } from "../../api/client";
import { serverTime } from "../../api/clock";
import { SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { useRange } from "../../app/useView";
import type { Watched } from "../../app/watched";
import { formatTerm } from "../../domain/format";
import { DAY, replayPeriod } from "../../domain/timeRange";
import { PortLink } from "../../parts/names";
import { useOldest } from "../../parts/useChartRange";
import { Badge } from "../../ui/Badge";
import { countColumn, timeColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";

type Change = ReplyOf<"/fabrics/{fabric}/changes">["changes"][number];
type Reroute = ReplyOf<"/fabrics/{fabric}/reroutes">["switches"][number];

const MOST_CHANGES = 1000;

const toneOf = ({ kind }: Change) =>
  kind.endsWith("added") ? "good" : kind.endsWith("removed") ? "error" : "warning";
const nodeLink = ({ guid, name }: { guid: string; name: string }) => (
  <Link to={{ page: "switch", switch: guid }}>{name}</Link>
);

const CHANGES: Column<Change>[] = [
  timeColumn("When", ({ at }) => at),
  {
    name: "Change",
    value: ({ kind }) => kind,
    cell: (change) => <Badge tone={toneOf(change)}>{formatTerm(change.kind)}</Badge>,
  },
  {
    name: "Where",
    value: ({ name, port }) => (port === null ? name : `${name} port ${port}`),
    cell: ({ guid, name, port }) =>
      port === null ? nodeLink({ guid, name }) : <PortLink port={{ guid, port }} name={name} />,
  },
  {
    name: "Other end",
    value: ({ peer, peer_name }) => peer && `${peer_name ?? peer.guid} port ${peer.port}`,
    cell: ({ peer, peer_name }) => peer && <PortLink port={peer} name={peer_name ?? undefined} />,
  },
  { name: "Before", value: ({ before }) => before ?? "" },
  { name: "After", kind: "text", value: ({ after }) => after ?? "" },
  {
    name: "Map",
    cell: ({ at, guid }) => (
      <Link to={{ page: "map", switch: guid, at: Math.ceil(at), range: null }}>The map then</Link>
    ),
  },
];

const REROUTES: Column<Reroute>[] = [
  { name: "Switch", value: ({ name }) => name, cell: nodeLink },
  countColumn("Destinations that take another port", ({ entries }) => entries),
];

export function ChangesPage({ fabric }: Watched) {
  const range = useRange(DAY);
  const path = { fabric: fabric.name };
  const changes = useApi(
    "/fabrics/{fabric}/changes",
    { path, query: { limit: MOST_CHANGES } },
    { range },
  );
  // There are no tables to compare from before the first sweep.
  const oldest = useOldest(fabric.name);
  const { from, to } = replayPeriod(range, null, serverTime(), oldest);
  const kept = "last" in range ? { last: Math.floor((to - from) / 10) * 10 || 1 } : { from, to };
  const reroutes = useApi("/fabrics/{fabric}/reroutes", oldest == null ? null : { path }, {
    range: kept,
    every: 4 * SLOW_POLL_MS,
  });
  return (
    <Page title="Topology changes" tools={<RangePicker range={range} />}>
      <Card title="Nodes and links" note="the latest first">
        <Await answer={changes} what="the changes">
          {({ changes: rows, truncated }) => (
            <>
              <Table
                label="Topology changes"
                columns={CHANGES}
                rows={rows}
                rowKey={(change) => JSON.stringify(change)}
                empty="Nothing came, went or changed its rate in this period."
              />
              {truncated && (
                <Nothing>These are the latest. Narrow the time range for older ones.</Nothing>
              )}
            </>
          )}
        </Await>
      </Card>
      <Card title="Routes" note="forwarding tables that differ between the start and the end">
        <Await
          answer={oldest === null ? { data: { switches: [] }, failure: null } : reroutes}
          what="the routes"
        >
          {({ switches }) => (
            <Table
              label="Changed routes"
              columns={REROUTES}
              rows={switches}
              rowKey={({ guid }) => guid}
              first={10}
              empty={oldest === null ? "No collector has read them." : "No table differs."}
            />
          )}
        </Await>
      </Card>
    </Page>
  );
}
