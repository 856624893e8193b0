import type { ReplyOf } from "../../api/client";
import { useApi } from "../../api/useApi";
import type { TimeRange } from "../../domain/timeRange";
import { timeColumn } from "../../ui/columns";
import { Await, Nothing } from "../../ui/Notice";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

type Change = ReplyOf<"/audit">["changes"][number] & { row: number };

const MOST_CHANGES = 1000;
const COLUMNS: Column<Change>[] = [
  timeColumn("When", ({ at }) => at),
  { name: "Who", value: ({ who }) => who },
  { name: "Signed in by", value: ({ via }) => via },
  { name: "From", value: ({ address }) => address },
  { name: "Request", value: ({ method, path }) => `${method} ${path}` },
  { name: "Body", kind: "text", value: ({ body }) => body ?? "" },
];

export function AuditLog({ range }: { range: TimeRange }) {
  const answer = useApi("/audit", { query: { limit: MOST_CHANGES } }, { range });
  return (
    <Card title="Who changed what" note="the latest first">
      <Await answer={answer} what="the audit log">
        {({ changes, truncated }) => (
          <>
            <Table
              label="Audit log"
              columns={COLUMNS}
              rows={changes.map((change, row) => ({ ...change, row }))}
              rowKey={({ row }) => row}
              empty="Nothing was changed in this period."
            />
            {truncated && (
              <Nothing>These are the latest. Narrow the time range for older ones.</Nothing>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}
