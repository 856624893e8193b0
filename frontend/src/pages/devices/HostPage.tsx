import { useIsAdmin } from "../../api/useRole";
import { useView } from "../../app/useView";
import type { Watched } from "../../app/watched";
import { countOf } from "../../domain/format";
import { railsOf } from "../../domain/rails";
import { PortTable } from "../../parts/DirectionTable";
import { EventsCard } from "../../parts/EventTable";
import { StallChart, TrafficChart } from "../../parts/FabricChart";
import { JobsCard } from "../../parts/JobTable";
import { LabelButton } from "../../parts/LabelButton";
import { SilenceButton } from "../../parts/triage";
import { useChartRange } from "../../parts/useChartRange";
import { Badge } from "../../ui/Badge";
import { Link } from "../../ui/Link";
import { Notice } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";

export function HostPage({ fabric, live, status }: Watched) {
  const { host } = useView();
  const range = useChartRange(fabric.name);
  const isAdmin = useIsAdmin();
  if (host === null) return <Notice title="No host is named">Find one with the search box.</Notice>;

  const rails = railsOf(fabric, host);
  const history = { fabric: fabric.name, scope: { host }, range };
  const columns: Column<number>[] = [
    { name: "Adapter", value: (node) => fabric.node(node).name },
    { name: "GUID", value: (node) => fabric.node(node).guid },
    { name: "LID", value: (node) => fabric.node(node).lid },
    { name: "Description", kind: "text", value: (node) => fabric.node(node).description },
    {
      name: "Actions",
      cell: (node) => isAdmin && <LabelButton small label="Label" guid={fabric.node(node).guid} />,
    },
  ];
  const tools = (
    <>
      {isAdmin && <SilenceButton large fabric={fabric.name} host={host} />}
      <Link className="button" to={{ page: "map", host }}>
        Show on the map
      </Link>
      <RangePicker range={range} />
    </>
  );
  return (
    <Page
      kind="Host"
      title={host}
      tools={tools}
      badges={
        <Badge tone={rails.length > 0 ? "good" : "error"}>{countOf(rails.length, "rail")} up</Badge>
      }
    >
      <Card title="Rails" note="now">
        <PortTable
          named
          label="Rails"
          {...{ fabric, live }}
          directions={rails}
          empty={`It has no link up on “${fabric.name}”. It may be down, or on another fabric.`}
        />
      </Card>
      {!status.imported && (
        <>
          <Card title="Traffic" note="all rails" span={6}>
            <TrafficChart {...history} />
          </Card>
          <Card title="Stall" note="waiting to send" span={6}>
            <StallChart {...history} />
          </Card>
        </>
      )}
      <JobsCard query={{ host }} />
      <EventsCard fabric={fabric.name} host={host} />
      <Card title="Adapters">
        <Table
          label="Adapters"
          columns={columns}
          rows={fabric.adaptersOf(host)}
          rowKey={(node) => node}
          empty="None on this fabric."
        />
      </Card>
    </Page>
  );
}
