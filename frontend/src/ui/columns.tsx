import {
  formatBytes,
  formatCount,
  formatDuration,
  formatIso,
  formatNumber,
  formatRate,
  formatSeconds,
  formatTime,
  formatZone,
  type Reading,
} from "../domain/format";
import type { Column } from "./Table";
import { Gauge, Unknown, Value } from "./Value";

type Read<Row> = (row: Row) => Reading;

function quantity(format: (value: Reading) => string, unit?: string) {
  return <Row,>(name: string, value: Read<Row>): Column<Row> => ({
    name,
    unit,
    kind: "number",
    value,
    cell: (row) => <Value of={value(row)} format={format} />,
  });
}

export const countColumn = quantity(formatCount);
export const bytesColumn = quantity(formatBytes, "bytes");
export const rateColumn = quantity(formatRate, "bytes/s");
export const numberColumn = quantity(formatNumber);
export const durationColumn = quantity(formatDuration, "s");
export const secondsColumn = quantity(formatSeconds, "s");

/** A percentage with a bar. `colour` names a variable of the theme. */
export function fractionColumn<Row>(name: string, colour: string, value: Read<Row>): Column<Row> {
  return {
    name,
    unit: "fraction",
    kind: "number",
    value,
    cell: (row) => <Gauge of={value(row)} colour={colour} />,
  };
}

export function timeColumn<Row>(name: string, value: Read<Row>): Column<Row> {
  return {
    name,
    note: formatZone(Date.now() / 1000),
    value: (row) => formatIso(value(row)),
    cell(row) {
      const time = value(row);
      return time == null ? <Unknown /> : <span className="number">{formatTime(time)}</span>;
    },
  };
}

/** A quantity with a bar, which is full for the highest among `rows`. */
export function barColumn<Row>(
  name: string,
  unit: string,
  format: (value: Reading) => string,
  rows: readonly Row[],
  value: Read<Row>,
): Column<Row> {
  const most = rows.reduce((highest, row) => Math.max(highest, value(row) ?? 0), 0);
  return {
    name,
    unit,
    kind: "number",
    value,
    cell: (row) => <Gauge of={value(row)} colour="accent" {...{ format, most }} />,
  };
}

/** Its values come from the live socket, and fade when that goes stale. */
export function liveColumn<Row>(column: Column<Row>): Column<Row> {
  return { ...column, cell: (row) => <span className="live">{column.cell?.(row)}</span> };
}
