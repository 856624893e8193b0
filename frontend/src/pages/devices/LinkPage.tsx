import { FAST_POLL_MS } from "../../api/queries";
import type { Port, PortId } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useIsAdmin } from "../../api/useRole";
import { useView } from "../../app/useView";
import type { Watched } from "../../app/watched";
import { portKey, type Fabric } from "../../domain/fabric";
import { formatLinkSpeed, formatMoment } from "../../domain/format";
import { incidentsAt } from "../../domain/incidents";
import { type TimeRange } from "../../domain/timeRange";
import { EventsCard, EventTable, useIncidents } from "../../parts/EventTable";
import { LoadChart, portScope } from "../../parts/FabricChart";
import { JobsCard } from "../../parts/JobTable";
import { JobLinks, NodeLink } from "../../parts/names";
import { PortReadings } from "../../parts/Readings";
import { TreeTable } from "../../parts/TreeTable";
import { useCongestion } from "../../parts/trees";
import { SilenceButton } from "../../parts/triage";
import { useChartRange } from "../../parts/useChartRange";
import { Badge } from "../../ui/Badge";
import { Link } from "../../ui/Link";
import { Await, Notice } from "../../ui/Notice";
import { Card, Facts, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Value } from "../../ui/Value";
import { Counters } from "./Counters";
import { ImpactCard } from "./ImpactCard";
import { JobShares } from "./JobShares";

function usePort(fabric: string, id: PortId | undefined) {
  const params = id ? { path: { fabric, guid: id.guid, port: id.port } } : null;
  return useApi("/fabrics/{fabric}/ports/{guid}/{port}", params, { every: FAST_POLL_MS });
}

export function LinkPage(watched: Watched) {
  const { link } = useView();
  if (!link)
    return (
      <Notice title="No link is named">Choose one on the map, or on a switch’s front panel.</Notice>
    );
  return <NamedLink key={portKey(link)} {...watched} id={link} />;
}

function NamedLink({ fabric, status, id }: Watched & { id: PortId }) {
  const range = useChartRange(fabric.name);
  const isAdmin = useIsAdmin();
  const near = usePort(fabric.name, id);
  const far = usePort(fabric.name, near.data?.peer);
  const ports = [near.data, far.data].filter((port) => port !== undefined);
  const nameOf = ({ guid, name }: PortId & { name?: string }) =>
    fabric.labelOf(guid) ?? name ?? guid;
  const incidents = incidentsAt(id, useIncidents(fabric.name).data?.incidents ?? []);
  const isEnd = (port: PortId) => ports.some((end) => portKey(end) === portKey(port));
  const trees = useCongestion(fabric.name).data?.trees.filter(
    ({ root, victim_ports }) => isEnd(root) || victim_ports.some(isEnd),
  );

  const tools = (
    <>
      {isAdmin && <SilenceButton large fabric={fabric.name} port={id} />}
      <Link className="button" to={{ page: "map", link: id }}>
        Show on the map
      </Link>
      <RangePicker range={range} />
    </>
  );
  const title = near.data
    ? `${nameOf(near.data)} ⇄ ${nameOf(far.data ?? near.data.peer)}`
    : `${nameOf(id)} port ${id.port}`;
  const badge = near.data && (
    <Badge tone={near.data.up ? "good" : "error"}>{near.data.up ? "up" : "down"}</Badge>
  );
  return (
    <Page kind="Link" title={title} badges={badge} tools={tools}>
      <Await answer={near} what="the link">
        {(port) => (
          <Facts
            inline
            facts={{
              From: <End fabric={fabric} port={port} />,
              To: <End fabric={fabric} port={port.peer} />,
              Speed: formatLinkSpeed(port),
              "Counters read": port.at === null ? "never" : formatMoment(port.at),
            }}
          />
        )}
      </Await>
      {incidents.length > 0 && (
        <Card title="Open incidents">
          <EventTable label="Open incidents" events={incidents} empty="" />
        </Card>
      )}
      {trees && trees.length > 0 && (
        <Card title="Congestion" note="rooted here, or backed up to here">
          <TreeTable fabric={fabric} trees={trees} />
        </Card>
      )}
      {!status.imported && ports.length > 0 && (
        <>
          {ports.map((port) => (
            <DirectionCard
              key={portKey(port)}
              title={`${nameOf(port)} → ${nameOf(port.peer)}`}
              fabric={fabric.name}
              port={port}
              range={range}
            />
          ))}
          <Counters fabric={fabric.name} ports={ports} range={range} />
        </>
      )}
      <JobsCard query={{ link: portScope(id).port }} />
      <EventsCard fabric={fabric.name} concerns={(event) => incidentsAt(id, [event]).length > 0} />
      {near.data?.up && <ImpactCard title="If it is unplugged" fabric={fabric.name} {...id} />}
    </Page>
  );
}

function End({ fabric, port: { guid, port } }: { fabric: Fabric; port: PortId }) {
  const node = fabric.find(guid);
  return (
    <>
      {node !== undefined && <NodeLink fabric={fabric} node={node} />} port {port}{" "}
      <span className="muted">{guid}</span>
    </>
  );
}

function DirectionCard({
  title,
  fabric,
  port,
  range,
}: {
  title: string;
  fabric: string;
  port: Port;
  range: TimeRange;
}) {
  const id = { guid: port.guid, port: port.port };
  return (
    <Card title={title} span={6} aligned>
      <PortReadings port={port} />
      <LoadChart
        fabric={fabric}
        scope={portScope(id)}
        range={range}
        estimated={port.stall_estimated}
      />
      <h3>Jobs on it</h3>
      <JobShares fabric={fabric} port={id} range={range} />
      {port.jobs.length > 0 && (
        <p className="caption">
          In the last minute:{" "}
          <JobLinks
            jobs={port.jobs}
            most={8}
            detail={({ share, basis }) => (
              <>
                (<Value of={share} basis={basis} />)
              </>
            )}
          />
        </p>
      )}
    </Card>
  );
}
