import type { ReplyOf } from "../../api/client";
import { useApi } from "../../api/useApi";
import { formatNumber } from "../../domain/format";
import { Severity } from "../../parts/EventTable";
import { Badge } from "../../ui/Badge";
import { countColumn, durationColumn, timeColumn } from "../../ui/columns";
import { Link } from "../../ui/Link";
import { Await } from "../../ui/Notice";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

type Rule = ReplyOf<"/alerts/rules">["rules"][number];
type Receiver = ReplyOf<"/alerts/receivers">["receivers"][number];

function conditionOf({ on, metric, above, below, fabric }: Rule): string {
  const limits = [
    above !== null && `above ${formatNumber(above)}`,
    below !== null && `below ${formatNumber(below)}`,
  ];
  const condition =
    metric === null
      ? "An incident is open"
      : `A ${on}’s ${metric} is ${limits.filter(Boolean).join(" or ")}`;
  return fabric === null ? condition : `${condition}, in ${fabric}`;
}

const RULES: Column<Rule>[] = [
  {
    name: "Rule",
    value: ({ name }) => name,
    // An incident's alert goes by its kind, so this name would find none.
    cell: ({ name, on }) =>
      on === "incident" ? name : <Link to={{ tab: null, kind: name }}>{name}</Link>,
  },
  {
    name: "Severity",
    value: ({ severity }) => severity,
    cell: ({ severity }) => <Severity severity={severity} />,
  },
  { name: "Fires when", kind: "text", value: conditionOf },
  durationColumn("For", (rule) => rule.for_seconds),
  durationColumn("Clears after", (rule) => rule.clear_after_seconds),
  countColumn("Pending", ({ pending }) => pending),
  countColumn("Firing", ({ firing }) => firing),
  {
    ...countColumn<Rule>("Left out", ({ omitted }) => omitted),
    hint: "Bad readings beyond the rule’s limit of alerts",
  },
];

const RECEIVERS: Column<Receiver>[] = [
  { name: "Receiver", value: ({ name }) => name },
  { name: "Kind", value: ({ kind }) => kind },
  { name: "Address", value: ({ address }) => address },
  {
    name: "State",
    kind: "text",
    value: ({ error }) => error ?? "",
    cell: ({ error, last_success }) =>
      error !== null ? (
        <span className="problem">{error}</span>
      ) : last_success === null ? (
        <Badge>nothing sent yet</Badge>
      ) : (
        <Badge tone="good">delivering</Badge>
      ),
  },
  timeColumn("Last delivery", ({ last_success }) => last_success),
  countColumn("Delivered", ({ delivered }) => delivered),
  countColumn("Waiting", ({ waiting }) => waiting),
  countColumn("Failures", ({ failures }) => failures),
  countColumn("Dropped", ({ dropped }) => dropped),
];

export function RuleCards() {
  const rules = useApi("/alerts/rules", {});
  const receivers = useApi("/alerts/receivers", {});
  return (
    <>
      <Card title="Rules" note="from weftd’s settings file">
        <Await answer={rules} what="the rules">
          {({ rules: rows }) => (
            <Table
              label="Rules"
              columns={RULES}
              rows={rows}
              rowKey={({ name }) => name}
              empty={
                <>
                  None. Add an <code>[[alert]]</code> table to <code>weft.toml</code>.
                </>
              }
            />
          )}
        </Await>
      </Card>
      <Card title="Receivers" note="counts are since weftd started">
        <Await answer={receivers} what="the receivers">
          {({ receivers: rows }) => (
            <Table
              label="Receivers"
              columns={RECEIVERS}
              rows={rows}
              rowKey={({ name }) => name}
              empty={
                <>
                  None, so alerts are only shown here. Name an Alertmanager or a webhook in{" "}
                  <code>weft.toml</code>.
                </>
              }
            />
          )}
        </Await>
      </Card>
    </>
  );
}
