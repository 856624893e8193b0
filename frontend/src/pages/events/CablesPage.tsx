import { SLOW_POLL_MS } from "../../api/queries";
import type { Cable } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useIsAdmin } from "../../api/useRole";
import type { Watched } from "../../app/watched";
import { portKey } from "../../domain/fabric";
import { formatCount } from "../../domain/format";
import { incidentsAt } from "../../domain/incidents";
import { Triage, useIncidents } from "../../parts/EventTable";
import { JobLinks, PortLink } from "../../parts/names";
import { AcknowledgeButton, SilenceButton } from "../../parts/triage";
import { Badge } from "../../ui/Badge";
import { Await } from "../../ui/Notice";
import { Card, Page } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Gauge } from "../../ui/Value";

function endColumn(name: string, end: "a" | "b"): Column<Cable> {
  return {
    name,
    value: (cable) => `${cable[end].name} port ${cable[end].port}`,
    cell: (cable) => <PortLink port={cable[end]} name={cable[end].name} />,
  };
}

export function CablesPage({ fabric }: Watched) {
  const answer = useApi(
    "/fabrics/{fabric}/cables",
    { path: { fabric: fabric.name } },
    { every: SLOW_POLL_MS },
  );
  const incidents = useIncidents(fabric.name).data?.incidents ?? [];
  const isAdmin = useIsAdmin();
  const openOn = ({ a }: Cable) => incidentsAt(a, incidents);
  const worst = answer.data?.cables[0]?.score;

  const columns: Column<Cable>[] = [
    {
      name: "Score",
      kind: "number",
      hint: "The need of replacement",
      value: ({ score }) => score,
      cell: ({ score }) => <Gauge of={score} most={worst} format={formatCount} colour="error" />,
    },
    endColumn("One end", "a"),
    endColumn("Other end", "b"),
    {
      name: "Link",
      value: ({ up }) => (up ? "up" : "down"),
      cell: ({ up }) => <Badge tone={up ? "good" : "error"}>{up ? "up" : "down"}</Badge>,
    },
    { name: "Why", kind: "text", value: ({ reasons }) => reasons.join("; ") },
    {
      name: "Jobs on it",
      value: ({ jobs }) => jobs.map(({ id }) => id).join(" "),
      cell: ({ jobs }) => <JobLinks jobs={jobs} most={2} />,
    },
    { name: "Triage", cell: (cable) => <Triage events={openOn(cable)} /> },
    {
      name: "Actions",
      cell: (cable) =>
        isAdmin && (
          <span className="line">
            <span className="spacer" />
            {openOn(cable).length > 0 && <AcknowledgeButton events={openOn(cable)} />}
            <SilenceButton fabric={fabric.name} port={{ guid: cable.a.guid, port: cable.a.port }} />
          </span>
        ),
    },
  ];
  return (
    <Page title="Cables">
      <Card
        title="Suspect cables"
        note="by the faults of the last 7 days, the one to replace first on top"
      >
        <Await answer={answer} what="the cables">
          {({ cables }) => (
            <Table
              label="Cables"
              columns={columns}
              rows={cables}
              rowKey={({ a }) => portKey(a)}
              first={50}
              empty="No cable has shown a fault."
            />
          )}
        </Await>
      </Card>
    </Page>
  );
}
