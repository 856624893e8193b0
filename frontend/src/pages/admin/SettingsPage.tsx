import { api, bodyOf, type ReplyOf } from "../../api/client";
import { useApi } from "../../api/useApi";
import { useIsAdmin } from "../../api/useRole";
import { navigate, useRange, useView } from "../../app/useView";
import { useWatch } from "../../app/watched";
import { formatCount } from "../../domain/format";
import { DAY } from "../../domain/timeRange";
import { LabelButton } from "../../parts/LabelButton";
import { Badge } from "../../ui/Badge";
import { countColumn } from "../../ui/columns";
import { ActionButton, FormButton } from "../../ui/FormButton";
import { Link } from "../../ui/Link";
import { Await } from "../../ui/Notice";
import { Card, Choice, chosenOf, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { Table, type Column } from "../../ui/Table";
import { AuditLog } from "./AuditLog";
import { Tokens } from "./Tokens";

type Label = ReplyOf<"/labels">["labels"][number];
type Threshold = ReplyOf<"/thresholds">["thresholds"][number];

const TABS = { fabric: "Labels and thresholds", tokens: "Tokens", audit: "Audit log" };

export function SettingsPage() {
  const isAdmin = useIsAdmin();
  const named = useView().tab;
  const tab = chosenOf(TABS, isAdmin ? named : null);
  const range = useRange(30 * DAY);
  const badges = isAdmin ? (
    <Choice
      label="Show"
      options={TABS}
      value={tab}
      onChange={(choice) => navigate({ tab: choice })}
    />
  ) : (
    <Badge>Only an admin can change them</Badge>
  );
  return (
    <Page title="Settings" badges={badges} tools={tab === "audit" && <RangePicker range={range} />}>
      {tab === "fabric" && <Labels isAdmin={isAdmin} />}
      {tab === "fabric" && <Thresholds isAdmin={isAdmin} />}
      {tab === "tokens" && <Tokens />}
      {tab === "audit" && <AuditLog range={range} />}
    </Page>
  );
}

function Labels({ isAdmin }: { isAdmin: boolean }) {
  const answer = useApi("/labels", {});
  const fabric = useWatch()?.fabric;
  const remove = (guid: string) =>
    bodyOf(api.DELETE("/labels/{guid}", { params: { path: { guid } } }));
  const columns: Column<Label>[] = [
    {
      name: "GUID",
      value: ({ guid }) => guid,
      cell: ({ guid }) => <Link to={{ page: "switch", switch: guid }}>{guid}</Link>,
    },
    { name: "Name", value: ({ name }) => name ?? "" },
    { name: "Host", value: ({ host }) => host ?? "" },
    {
      name: "Its own description",
      kind: "text",
      value: ({ guid }) => fabric?.nodes[fabric.find(guid) ?? -1]?.description,
    },
    {
      name: "Actions",
      cell: ({ guid }) =>
        isAdmin && (
          <span className="line">
            <LabelButton small label="Edit" guid={guid} />
            <ActionButton label="Remove" send={() => remove(guid)} />
          </span>
        ),
    },
  ];
  return (
    <Card
      title="Labels"
      note="names for nodes, and the hosts that adapters are in"
      tools={isAdmin && <LabelButton small label="Add a label" />}
    >
      <Await answer={answer} what="the labels">
        {({ labels }) => (
          <Table
            label="Labels"
            columns={columns}
            rows={labels}
            rowKey={({ guid }) => guid}
            empty="None: nodes go by the node-name-map, or by their own descriptions."
          />
        )}
      </Await>
    </Card>
  );
}

function ThresholdActions({
  threshold: { counter, per_hour, configured },
}: {
  threshold: Threshold;
}) {
  const params = { path: { counter } };
  const send = (field: (name: string) => string) =>
    bodyOf(
      api.PUT("/thresholds/{counter}", { params, body: { per_hour: Number(field("per_hour")) } }),
    );
  return (
    <span className="line">
      <span className="spacer" />
      {per_hour !== configured && (
        <ActionButton
          label={`Reset to ${formatCount(configured)}`}
          send={() => bodyOf(api.DELETE("/thresholds/{counter}", { params }))}
        />
      )}
      <FormButton small label="Change" title={`Threshold of ${counter}`} action="Save" send={send}>
        <label className="field">
          Errors an hour
          <input name="per_hour" type="number" min={0} required defaultValue={per_hour} />
        </label>
      </FormButton>
    </span>
  );
}

function Thresholds({ isAdmin }: { isAdmin: boolean }) {
  const answer = useApi("/thresholds", {});
  const columns: Column<Threshold>[] = [
    { name: "Counter", value: ({ counter }) => counter },
    countColumn("Errors an hour", ({ per_hour }) => per_hour),
    {
      name: "Set in",
      kind: "text",
      value: ({ per_hour, configured }) =>
        per_hour === configured ? "weftd’s settings" : "the dashboard or the API",
    },
    { name: "Actions", cell: (threshold) => isAdmin && <ThresholdActions threshold={threshold} /> },
  ];
  return (
    <Card title="Error thresholds" note="a port that counts more within an hour opens an incident">
      <Await answer={answer} what="the thresholds">
        {({ thresholds }) => (
          <Table
            label="Thresholds"
            columns={columns}
            rows={thresholds}
            rowKey={({ counter }) => counter}
            empty="None."
          />
        )}
      </Await>
    </Card>
  );
}
