import { jobParams } from "../../api/queries";
import type { Job, Report } from "../../api/types";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { countOf, formatTerm } from "../../domain/format";
import { compressHosts } from "../../domain/names";
import type { View } from "../../domain/view";
import { JobLinks } from "../../parts/names";
import { Verdict } from "../../parts/Verdict";
import { Badge } from "../../ui/Badge";
import { secondsColumn, timeColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await, Nothing } from "../../ui/Notice";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

type Evidence = Report["evidence"][number];

function placeOf({ kind, fabric, port, from, to }: Evidence): Partial<View> {
  const at = to === null ? null : Math.round((from + to) / 2);
  const isTree = kind === "suffered" || kind === "caused";
  return {
    page: "map",
    fabric,
    at,
    range: null,
    metric: "stall",
    ...(isTree ? { tree: port } : { link: port }),
  };
}

const EVIDENCE: Column<Evidence>[] = [
  {
    name: "Kind",
    value: ({ kind }) => kind,
    cell: ({ kind }) => (
      <Badge tone={kind === "reroute" ? undefined : kind === "caused" ? "warning" : "error"}>
        {kind}
      </Badge>
    ),
  },
  timeColumn("From", ({ from }) => from),
  { name: "What happened", kind: "text", value: ({ message }) => message },
  {
    name: "Other jobs",
    value: ({ jobs }) => jobs.map(({ id }) => id).join(" "),
    cell: ({ jobs }) => <JobLinks jobs={jobs} most={2} />,
  },
  secondsColumn("Lost", (evidence) => evidence.lost_seconds),
  { name: "Map", cell: (evidence) => <Link to={placeOf(evidence)}>On the map</Link> },
];

export function ReportCards({ job }: { job: Job }) {
  const answer = useApi("/jobs/{id}/report", jobParams(job), paceFor(job));
  const { advice = [], evidence = [], evidence_left_out: leftOut = 0 } = answer.data ?? {};
  return (
    <>
      <Card title="Verdict" span={advice.length > 0 ? 7 : 12}>
        <Await answer={answer} what="the verdict">
          {(report) => <Verdict report={report} />}
        </Await>
      </Card>
      {advice.length > 0 && (
        <Card title="Advice" span={5}>
          <ul className="bullets">
            {advice.map(({ kind, message, hosts }) => (
              <li key={kind + message}>
                <strong>{formatTerm(kind)}.</strong> {message}
                {hosts.length > 0 && (
                  <details className="muted">
                    <summary>{countOf(hosts.length, "host")}</summary>
                    {kind === "rank_order" ? hosts.join(",") : compressHosts(hosts)}
                  </details>
                )}
              </li>
            ))}
          </ul>
        </Card>
      )}
      {evidence.length > 0 && (
        <Card title="Evidence" note="the weightiest first">
          <Table
            label="Evidence"
            columns={EVIDENCE}
            rows={evidence}
            rowKey={({ kind, from, port, message }) =>
              JSON.stringify([kind, from, port ?? message])
            }
            first={3}
            empty=""
          />
          {leftOut > 0 && <Nothing>{countOf(leftOut, "lesser item")} left out.</Nothing>}
        </Card>
      )}
    </>
  );
}
