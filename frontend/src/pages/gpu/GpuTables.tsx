import { formatByteRate, formatBytes, formatSizeRange } from "../../domain/format";
import { barColumn, bytesColumn, countColumn, secondsColumn } from "../../ui/columns";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Value } from "../../ui/Value";
import { MECHANISMS, type Edge, type Pair, type Picture } from "./traffic";

type RowOf<List extends "collectives" | "devices" | "benchmarks"> = Picture[List][number];

/** Nothing if there are no rows. */
function TableCard<Row>({
  title,
  columns,
  rows,
}: {
  title: string;
  columns: Column<Row>[];
  rows: Row[];
}) {
  const keys = new Map(rows.map((row, index) => [row, index]));
  return (
    rows.length > 0 && (
      <Card title={title}>
        <Table
          label={title}
          {...{ columns, rows }}
          rowKey={(row) => keys.get(row) ?? 0}
          empty={null}
          first={12}
        />
      </Card>
    )
  );
}

function collectiveColumns(rows: RowOf<"collectives">[]): Column<RowOf<"collectives">>[] {
  return [
    { name: "Operation", value: ({ operation }) => operation },
    {
      name: "Size",
      unit: "least bytes",
      kind: "number",
      value: ({ smallest }) => smallest,
      cell: ({ smallest, largest }) => formatSizeRange(smallest, largest),
    },
    { name: "Algorithm", value: ({ algorithm }) => algorithm },
    { name: "Protocol", kind: "text", value: ({ protocol }) => protocol },
    countColumn("Ranks", ({ ranks }) => ranks),
    countColumn("Calls", ({ calls }) => calls),
    secondsColumn("Time each", ({ seconds }) => seconds),
    barColumn("Buffers of all ranks", "bytes", formatBytes, rows, ({ bytes }) => bytes),
  ];
}

function pairColumns(onPick: (pair: Pair) => void): Column<Edge>[] {
  return [
    { name: "From", value: ({ from }) => from },
    { name: "To", value: ({ to }) => to },
    { name: "Mechanism", value: ({ mechanism }) => MECHANISMS[mechanism] },
    { name: "Basis", kind: "text", value: ({ basis }) => basis },
    countColumn("Count", ({ count }) => count),
    bytesColumn("Bytes", ({ bytes }) => bytes),
    { name: "Origins", cell: (edge) => <button onClick={() => onPick(edge)}>Lines</button> },
  ];
}

function pcieColumn(
  name: string,
  field: "pcie_sent_bytes" | "pcie_received_bytes",
): Column<RowOf<"devices">> {
  return {
    ...bytesColumn(name, (row: RowOf<"devices">) => row[field]),
    cell: (row) => (
      <Value
        of={row[field]}
        format={formatBytes}
        doubt={row.pcie_basis === "estimated" && "From samples of the rate"}
      />
    ),
  };
}

const DEVICE_COLUMNS: Column<RowOf<"devices">>[] = [
  { name: "Host", value: ({ host }) => host },
  { name: "GPU", value: ({ gpu }) => gpu },
  {
    name: "Model",
    kind: "text",
    value: ({ model, shared }) => (shared ? `${model ?? ""} (shared with another job)` : model),
  },
  bytesColumn("NVLink out", (row) => row.nvlink_sent_bytes),
  bytesColumn("NVLink in", (row) => row.nvlink_received_bytes),
  countColumn("NVLink errors", (row) => row.nvlink_errors),
  pcieColumn("PCIe out", "pcie_sent_bytes"),
  pcieColumn("PCIe in", "pcie_received_bytes"),
  countColumn("PCIe errors", (row) => row.pcie_errors),
];

type BenchmarkPoint = RowOf<"benchmarks">["points"][number] & { operation: string | null };

function benchmarkColumns(rows: BenchmarkPoint[]): Column<BenchmarkPoint>[] {
  return [
    { name: "Operation", kind: "text", value: ({ operation }) => operation },
    bytesColumn("Size", ({ bytes }) => bytes),
    secondsColumn("Time", ({ seconds }) => seconds),
    barColumn("Bus bandwidth", "bytes/s", formatByteRate, rows, (row) => row.bus_bytes_per_second),
  ];
}

interface Props {
  picture: Picture;
  edges: Edge[];
  onPick: (pair: Pair) => void;
}

export function GpuTables({ picture: { collectives, devices, benchmarks }, edges, onPick }: Props) {
  const counted = devices.filter((row) => (row.nvlink_sent_bytes ?? row.pcie_sent_bytes) !== null);
  const points = benchmarks.flatMap((run) =>
    run.points.map((point) => ({ ...point, operation: run.operation })),
  );
  return (
    <>
      <TableCard
        title="Collectives by size"
        columns={collectiveColumns(collectives)}
        rows={collectives}
      />
      <TableCard title="Pairs" columns={pairColumns(onPick)} rows={edges} />
      <TableCard title="Each GPU’s own counters" columns={DEVICE_COLUMNS} rows={counted} />
      <TableCard title="Runs of nccl-tests" columns={benchmarkColumns(points)} rows={points} />
    </>
  );
}
