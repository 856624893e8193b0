import { useIsAdmin } from "../../api/useRole";
import { navigate, useView } from "../../app/useView";
import type { Watched } from "../../app/watched";
import { elementAt } from "../../domain/elementAt";
import { formatTerm } from "../../domain/format";
import { METRIC_NAMES } from "../../domain/liveLoad";
import { PortTable } from "../../parts/DirectionTable";
import { EventsCard, useIncidents } from "../../parts/EventTable";
import { StallChart, TrafficChart } from "../../parts/FabricChart";
import { JobsCard } from "../../parts/JobTable";
import { LabelButton } from "../../parts/LabelButton";
import { BandLegend } from "../../parts/Legend";
import { HostLink } from "../../parts/names";
import { SilenceButton } from "../../parts/triage";
import { useChartRange } from "../../parts/useChartRange";
import { Badge } from "../../ui/Badge";
import { Link } from "../../ui/Link";
import { Notice } from "../../ui/Notice";
import { Card, Choice, Facts, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { FrontPanel } from "./FrontPanel";
import { ImpactCard } from "./ImpactCard";

/** Also shows any other node that is asked for by its GUID. */
export function SwitchPage(watched: Watched) {
  const guid = useView().switch?.toLowerCase();
  const { fabric } = watched;
  if (guid === undefined)
    return <Notice title="No switch is named">Find one with the search box.</Notice>;
  const node = fabric.find(guid);
  return node === undefined ? (
    <Page
      kind="Switch"
      title={guid}
      badges={<Badge tone="error">not on “{fabric.name}” now</Badge>}
    >
      <NodeEvents fabric={fabric.name} guid={guid} />
    </Page>
  ) : (
    <PresentNode {...watched} node={node} />
  );
}

function NodeEvents({ fabric, guid }: { fabric: string; guid: string }) {
  return (
    <EventsCard
      fabric={fabric}
      concerns={({ port, peer }) => port?.guid === guid || peer?.guid === guid}
    />
  );
}

function PresentNode({ fabric, live, status, node }: Watched & { node: number }) {
  const metric = useView().metric === "stall" ? "stall" : "utilization";
  const range = useChartRange(fabric.name);
  const isAdmin = useIsAdmin();
  const incidents = useIncidents(fabric.name).data?.incidents ?? [];
  const { guid, kind, lid, tier, description, host, port_count } = fabric.node(node);
  const exits = [...elementAt(fabric.exits, node)].sort(
    (a, b) => fabric.port(a).port - fabric.port(b).port,
  );
  const history = { fabric: fabric.name, scope: { switch: guid }, range };
  const hasHistory = !status.imported && kind === "switch";

  const tools = (
    <>
      {isAdmin && <LabelButton label="Label" guid={guid} />}
      {isAdmin && <SilenceButton large fabric={fabric.name} port={{ guid, port: 0 }} />}
      <Link className="button" to={{ page: "map", switch: guid }}>
        Show on the map
      </Link>
      <RangePicker range={range} />
    </>
  );
  const panelTools = !status.imported && (
    <>
      <BandLegend metric={metric} />
      <Choice
        label="Colour by"
        options={METRIC_NAMES}
        value={metric}
        onChange={(choice) => navigate({ metric: choice })}
      />
    </>
  );
  return (
    <Page kind={formatTerm(kind)} title={fabric.label(node)} tools={tools}>
      <Facts
        inline
        facts={{
          GUID: guid,
          LID: lid,
          Host: host && <HostLink host={host} />,
          Tier: tier,
          Chassis: fabric.chassisOf(node)?.name,
          "Ports up": `${exits.length} of ${port_count}`,
          Description: description,
          "Subnet manager": status.subnet_manager?.guid === guid && "runs here",
        }}
      />
      <Card title="Front panel" note="upper bar out, lower bar in" tools={panelTools}>
        <FrontPanel {...{ fabric, live, node, metric, incidents }} />
      </Card>
      {hasHistory && (
        <Card title="Traffic" note="all ports" span={6}>
          <TrafficChart {...history} />
        </Card>
      )}
      {hasHistory && (
        <Card title="Stall" note="waiting to send" span={6}>
          <StallChart {...history} />
        </Card>
      )}
      <Card title="Ports" note="now">
        <PortTable
          label="Ports"
          {...{ fabric, live }}
          directions={exits}
          first={80}
          empty="No link is up."
        />
      </Card>
      {kind === "switch" && <JobsCard query={{ switch: guid }} />}
      <NodeEvents fabric={fabric.name} guid={guid} />
      <ImpactCard title="If it is taken out" fabric={fabric.name} guid={guid} />
    </Page>
  );
}
