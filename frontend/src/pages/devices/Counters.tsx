import type { Port } from "../../api/types";
import { adjust, useView } from "../../app/useView";
import { isErrorCounter } from "../../domain/counters";
import {
  formatByteRate,
  formatBytes,
  formatCount,
  formatNumber,
  type Reading,
} from "../../domain/format";
import type { TimeRange } from "../../domain/timeRange";
import { FabricChart, portScope } from "../../parts/FabricChart";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Unknown } from "../../ui/Value";

const formatPerSecond = (value: Reading) =>
  value == null ? formatNumber(value) : `${formatNumber(value)}/s`;

function Count({ port, counter }: { port: Port; counter: string }) {
  const count = port.counters[counter];
  if (count == null) return <Unknown />;
  const isStuck = port.saturated.includes(counter);
  const tone = count === 0 ? "muted" : isErrorCounter(counter) ? "problem" : undefined;
  return (
    <span
      className={tone}
      title={isStuck ? "The counter is stuck at its maximum" : formatCount(count)}
    >
      {counter.endsWith("_bytes") ? formatBytes(count) : formatCount(count)}
      {isStuck && "+"}
    </span>
  );
}

/** Every counter of a link's ends, and the history of the one that is chosen. */
export function Counters({
  fabric,
  ports,
  range,
}: {
  fabric: string;
  ports: Port[];
  range: TimeRange;
}) {
  const counters = [...new Set(ports.flatMap((port) => Object.keys(port.counters)))];
  const { kind } = useView();
  const chosen = counters.find((counter) => counter === kind) ?? "xmit_packets";
  const nameOf = ({ name, port }: Port) => `${name} port ${port}`;
  const columns: Column<string>[] = [
    {
      name: "Counter",
      value: (counter) => counter,
      cell: (counter) => (
        <button
          className="pick"
          aria-pressed={counter === chosen}
          title="Show its history"
          onClick={() => adjust({ kind: counter })}
        >
          {counter}
        </button>
      ),
    },
    ...ports.map((port): Column<string> => ({
      name: nameOf(port),
      kind: "number",
      value: (counter) => port.counters[counter],
      cell: (counter) => <Count port={port} counter={counter} />,
    })),
  ];
  const lines = ports.map((port, end) => ({
    name: nameOf(port),
    colour: `hue-${end}`,
    query: { ...portScope(port), metric: `${chosen}_per_second` },
  }));
  return (
    <>
      <Card title="Counters" note="as the devices hold them" span={6}>
        <Table
          label="Counters"
          columns={columns}
          rows={counters}
          rowKey={(counter) => counter}
          first={50}
          empty="They have not been read."
        />
      </Card>
      <Card title={chosen} note="choose another in the table" span={6} pinned>
        <FabricChart
          label="The counter over time"
          format={chosen.endsWith("_bytes") ? formatByteRate : formatPerSecond}
          {...{ fabric, range, lines }}
        />
      </Card>
    </>
  );
}
