import { useSweeps } from "../api/useLive";
import { reverse, type Direction, type Fabric } from "../domain/fabric";
import { formatLinkSpeed } from "../domain/format";
import type { LiveLoad, Load } from "../domain/liveLoad";
import { fractionColumn, liveColumn, rateColumn } from "../ui/columns";
import { Link } from "../ui/Link";
import { Table, type Column } from "../ui/Table";
import { DirectionLink, NodeLink } from "./names";

interface Props {
  label: string;
  fabric: Fabric;
  live: LiveLoad;
  directions: readonly Direction[];
  empty: string;
  first?: number;
}

function rateOf(fabric: Fabric, load: Load, direction: Direction): number {
  return (
    (load.utilization[direction] ?? NaN) * (fabric.link(direction).capacity_bytes_per_second ?? NaN)
  );
}

/** Directions of links, with their load. */
export function DirectionTable({
  fabric,
  live,
  directions,
  more = [],
  ...table
}: Props & { more?: Column<Direction>[] }) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const columns: Column<Direction>[] = [
    {
      name: "Link",
      value: (way) => fabric.directionName(way),
      cell: (way) => <DirectionLink fabric={fabric} direction={way} />,
    },
    ...more,
    liveColumn(fractionColumn("Utilisation", "utilization", (way) => load.utilization[way])),
    liveColumn(fractionColumn("Stall", "stall", (way) => load.stall[way])),
  ];
  return <Table columns={columns} rows={directions} rowKey={(way) => way} {...table} />;
}

/** The ports of a device, with their load both ways. `directions` leave by them. */
export function PortTable({
  fabric,
  live,
  directions,
  named,
  ...table
}: Props & { named?: boolean }) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const nameOf = (way: Direction) =>
    `${named ? `${fabric.senderName(way)} port` : "Port"} ${fabric.port(way).port}`;
  const columns: Column<Direction>[] = [
    {
      name: "Port",
      value: nameOf,
      cell: (way) => <Link to={{ page: "link", link: fabric.port(way) }}>{nameOf(way)}</Link>,
    },
    {
      name: "Cabled to",
      value: (way) => `${fabric.senderName(reverse(way))} port ${fabric.port(reverse(way)).port}`,
      cell: (way) => (
        <>
          <NodeLink fabric={fabric} node={fabric.receiver(way)} />{" "}
          <span className="muted">port {fabric.port(reverse(way)).port}</span>
        </>
      ),
    },
    { name: "Speed", value: (way) => formatLinkSpeed(fabric.link(way)) },
    ...[
      rateColumn<Direction>("Sending", (way) => rateOf(fabric, load, way)),
      fractionColumn<Direction>("Utilisation out", "utilization", (way) => load.utilization[way]),
      fractionColumn<Direction>("Stall out", "stall", (way) => load.stall[way]),
      rateColumn<Direction>("Receiving", (way) => rateOf(fabric, load, reverse(way))),
      fractionColumn<Direction>(
        "Utilisation in",
        "utilization",
        (way) => load.utilization[reverse(way)],
      ),
      fractionColumn<Direction>("Stall in", "stall", (way) => load.stall[reverse(way)]),
    ].map(liveColumn),
  ];
  return <Table columns={columns} rows={directions} rowKey={(way) => way} {...table} />;
}
