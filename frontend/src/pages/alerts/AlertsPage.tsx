import { useApi } from "../../api/useApi";
import { navigate, useRange, useView } from "../../app/useView";
import { useWatch } from "../../app/watched";
import { DAY, type TimeRange } from "../../domain/timeRange";
import { Chip } from "../../ui/Filters";
import { Link } from "../../ui/Link";
import { Await } from "../../ui/Notice";
import { Card, Choice, chosenOf, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { AlertTable } from "./AlertTable";
import { RuleCards } from "./RuleCards";

const TABS = { alerts: "Alerts", rules: "Rules and receivers" };

export function AlertsPage() {
  const { kind: rule, tab: named } = useView();
  const tab = chosenOf(TABS, named);
  const range = useRange(DAY);
  const tools = tab === "alerts" && (
    <>
      {rule && <Chip onRemove={() => navigate({ kind: null })}>Rule {rule}</Chip>}
      <RangePicker range={range} />
    </>
  );
  return (
    <Page
      title="Alerts"
      tools={tools}
      badges={
        <Choice
          label="Show"
          options={TABS}
          value={tab}
          onChange={(choice) => navigate({ tab: choice })}
        />
      }
    >
      {tab === "alerts" ? <AlertCards rule={rule ?? undefined} range={range} /> : <RuleCards />}
    </Page>
  );
}

function AlertCards({ rule, range }: { rule: string | undefined; range: TimeRange }) {
  const query = { fabric: useWatch()?.status.name, rule };
  const present = useApi("/alerts", { query });
  const history = useApi("/alerts/history", { query }, { range });
  return (
    <>
      <Card
        title="Firing and pending"
        note="the gravest first"
        tools={<Link to={{ page: "events", tab: "silences" }}>Silences</Link>}
      >
        <Await answer={present} what="the alerts">
          {(list) => <AlertTable label="Alerts" list={list} empty="None." />}
        </Await>
      </Card>
      <Card title="Ended" note="the latest first">
        <Await answer={history} what="the history">
          {({ alerts, truncated }) => (
            <AlertTable
              label="Ended alerts"
              list={{ alerts: alerts.filter(({ ended }) => ended !== null), truncated }}
              empty="None in this period."
            />
          )}
        </Await>
      </Card>
    </>
  );
}
