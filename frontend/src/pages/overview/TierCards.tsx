import { useMemo } from "react";
import { useSweeps } from "../../api/useLive";
import type { Watched } from "../../app/watched";
import { HUES } from "../../domain/colouring";
import { formatPercent } from "../../domain/format";
import { METRIC_NAMES, METRICS, type Metric } from "../../domain/liveLoad";
import { summarise } from "../../domain/series";
import { tiersOf, type Tier } from "../../domain/tiers";
import type { TimeRange } from "../../domain/timeRange";
import { FabricChart } from "../../parts/FabricChart";
import { leastStepOver } from "../../parts/useChartRange";
import { fractionColumn, liveColumn } from "../../ui/columns";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

/** Load and stall of each tier's ports, now and over time. */
export function TierCards({ fabric, live, range }: Watched & { range: TimeRange }) {
  const tiers = useMemo(() => tiersOf(fabric), [fabric]);
  return (
    <>
      {METRICS.map((metric) => (
        <Card
          key={metric}
          title={`${METRIC_NAMES[metric]} by tier`}
          note="mean of the sending ports"
          span={4}
        >
          <FabricChart
            label={`${METRIC_NAMES[metric]} by tier over time`}
            format={formatPercent}
            most={0.05}
            leastStep={leastStepOver(fabric)}
            lines={tiers.map(({ tier, name }) => ({
              name,
              colour: `hue-${Math.min(tier, HUES)}`,
              query: { tier, metric },
            }))}
            {...{ range, fabric: fabric.name }}
          />
        </Card>
      ))}
      <Card title="Tiers now" span={4}>
        <TierTable {...{ fabric, live, tiers }} />
      </Card>
    </>
  );
}

function TierTable({ fabric, live, tiers }: Omit<Watched, "status"> & { tiers: Tier[] }) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const rows = tiers.flatMap(({ name, directions }) => {
    const spreadOf = (metric: Metric) => summarise(directions.map((way) => load[metric][way]));
    const [utilization, stall] = [spreadOf("utilization"), spreadOf("stall")];
    return (["mean", "peak"] as const).map((of) => ({
      name,
      of,
      utilization: utilization?.[of],
      stall: stall?.[of],
    }));
  });
  type Row = (typeof rows)[number];
  const columns: Column<Row>[] = [
    {
      name: "Tier",
      value: ({ name }) => name,
      cell: ({ name, of }) => <span className={of === "peak" ? "muted" : undefined}>{name}</span>,
    },
    { name: "Ports", value: ({ of }) => (of === "mean" ? "mean" : "highest") },
    ...METRICS.map((metric) =>
      liveColumn(fractionColumn<Row>(METRIC_NAMES[metric], metric, (row) => row[metric])),
    ),
  ];
  return (
    <Table
      label="Tiers"
      columns={columns}
      rows={rows}
      rowKey={({ name, of }) => name + of}
      empty="No link is up."
    />
  );
}
