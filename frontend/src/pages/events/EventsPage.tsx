import { api, bodyOf, type ReplyOf } from "../../api/client";
import type { Incident, Silence } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useIsAdmin } from "../../api/useRole";
import { navigate, useRange, useView } from "../../app/useView";
import type { Watched } from "../../app/watched";
import type { Fabric } from "../../domain/fabric";
import { formatCount, formatTerm } from "../../domain/format";
import { EVENT_KINDS } from "../../domain/incidents";
import { DAY } from "../../domain/timeRange";
import { EventTable, MOST_EVENTS, useIncidents } from "../../parts/EventTable";
import { treeColumns } from "../../parts/TreeTable";
import { SilenceButton } from "../../parts/triage";
import { durationColumn, timeColumn } from "../../ui/columns";
import { SelectFilter, TextFilter } from "../../ui/Filters";
import { ActionButton } from "../../ui/FormButton";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Choice, chosenOf, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";

const TABS = { faults: "Faults", congestion: "Congestion", silences: "Silences" };
const KINDS = {
  "": "Any kind",
  ...Object.fromEntries(EVENT_KINDS.map((kind) => [kind, formatTerm(kind)])),
};
const SEVERITIES = { "": "Any severity", critical: "Critical", warning: "Warning", info: "Info" };
const MOST_EPISODES = 500;

export function EventsPage({ fabric }: Watched) {
  const tab = chosenOf(TABS, useView().tab);
  const range = useRange(DAY);
  const tools = (
    <>
      {tab === "faults" && (
        <>
          <TextFilter label="Filter events" placeholder="Filter by text or host" />
          <SelectFilter label="Severity" field="state" options={SEVERITIES} />
          <SelectFilter label="Kind" field="kind" options={KINDS} />
        </>
      )}
      {tab !== "silences" && <RangePicker range={range} />}
    </>
  );
  return (
    <Page
      title="Events"
      badges={
        <Choice
          label="Show"
          options={TABS}
          value={tab}
          onChange={(choice) => navigate({ tab: choice })}
        />
      }
      tools={tools}
    >
      {tab === "faults" && <Faults fabric={fabric.name} />}
      {tab === "congestion" && <Episodes fabric={fabric} />}
      {tab === "silences" && <Silences fabric={fabric} />}
    </Page>
  );
}

function Faults({ fabric }: { fabric: string }) {
  const { q, kind, state } = useView();
  const open = useIncidents(fabric);
  const past = useApi(
    "/events",
    { query: { fabric, kind: kind ?? undefined, limit: MOST_EVENTS } },
    { range: useRange(DAY) },
  );
  const text = q?.trim().toLowerCase() ?? "";
  const matches = (event: Incident) =>
    event.kind === (kind ?? event.kind) &&
    event.severity === (state ?? event.severity) &&
    [event.message, ...event.hosts].some((words) => words.toLowerCase().includes(text));
  const none = q || kind || state ? "None matches the filter." : null;
  return (
    <>
      <Card title="Open incidents" note="the most severe first">
        <Await answer={open} what="the incidents">
          {({ incidents }) => (
            <EventTable
              label="Open incidents"
              events={incidents.filter(matches)}
              empty={none ?? "None: the fabric is healthy."}
            />
          )}
        </Await>
      </Card>
      <Card title="Past events" note="the latest first">
        <Await answer={past} what="the events">
          {({ events, truncated }) => (
            <>
              <EventTable
                events={events.filter((event) => event.ended !== null && matches(event))}
                empty={none ?? "None in this period."}
                first={50}
              />
              {truncated && (
                <Nothing>
                  These are of the latest {formatCount(MOST_EVENTS)}. Narrow the time range for
                  older ones.
                </Nothing>
              )}
            </>
          )}
        </Await>
      </Card>
    </>
  );
}

type Episode = ReplyOf<"/episodes">["episodes"][number];

function Episodes({ fabric }: { fabric: Fabric }) {
  const answer = useApi(
    "/episodes",
    { query: { fabric: fabric.name, limit: MOST_EPISODES } },
    { range: useRange(DAY) },
  );
  const columns: Column<Episode>[] = [
    timeColumn("Began", ({ start }) => start),
    {
      ...durationColumn<Episode>("Lasted", ({ start, end, last_seen }) =>
        Math.round((end ?? last_seen) - start),
      ),
    },
    ...treeColumns<Episode>(
      fabric,
      ({ peak }) => peak,
      ({ peak_at }) => Math.ceil(peak_at),
    ),
  ];
  return (
    <Card title="Episodes of congestion" note="the latest first, each as it was at its worst">
      <Await answer={answer} what="the episodes">
        {({ episodes, more }) => (
          <>
            <Table
              label="Episodes"
              columns={columns}
              rows={episodes}
              rowKey={({ start, peak }) => JSON.stringify([start, peak.root])}
              empty="None in this period."
            />
            {more && (
              <Nothing>
                These are the latest {MOST_EPISODES}. Narrow the time range for older ones.
              </Nothing>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}

function scopeOf(
  { kind, rule, job, host, guid, port, fabric: name }: Silence,
  fabric: Fabric,
): string {
  const node = guid && (fabric.labelOf(guid) ?? guid);
  return [
    rule ? `Alert “${rule}”` : kind ? formatTerm(kind) : job ? "Every alert" : "Everything",
    job && `for job ${job}`,
    host && `on host ${host}`,
    node && `on ${node}`,
    port !== null && `port ${port}`,
    `in ${name ?? "any fabric"}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Silences({ fabric }: { fabric: Fabric }) {
  const answer = useApi("/silences", {});
  const isAdmin = useIsAdmin();
  const end = ({ id }: Silence) =>
    bodyOf(api.DELETE("/silences/{silence}", { params: { path: { silence: id } } }));
  const columns: Column<Silence>[] = [
    { name: "Covers", value: (silence) => scopeOf(silence, fabric) },
    timeColumn("From", ({ from }) => from),
    timeColumn("Until", ({ until }) => until),
    { name: "Comment", kind: "text", value: ({ comment }) => comment },
    {
      name: "Actions",
      cell: (silence) => isAdmin && <ActionButton label="End now" send={() => end(silence)} />,
    },
  ];
  return (
    <Card title="Silences" tools={isAdmin && <SilenceButton fabric={fabric.name} />}>
      <Await answer={answer} what="the silences">
        {({ silences }) => (
          <Table
            label="Silences"
            columns={columns}
            rows={silences}
            rowKey={({ id }) => id}
            empty="None. An admin can silence an event, an alert, a cable, a host or a switch from its row or page."
          />
        )}
      </Await>
    </Card>
  );
}
