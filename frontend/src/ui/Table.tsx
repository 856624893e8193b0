import { useState, type ReactNode } from "react";
import { adjust, useView } from "../app/useView";
import { formatCount } from "../domain/format";
import { slugOf, sortRows, toCsv, type CellValue } from "../domain/table";
import { Icon } from "./Icon";
import { Nothing } from "./Notice";
import { Unknown } from "./Value";
import "./Table.css";

export interface Column<Row> {
  name: string;
  /** What it sorts by and exports. A column without one holds only controls. */
  value?: (row: Row) => CellValue;
  /** What it shows, if not the value. */
  cell?: (row: Row) => ReactNode;
  /** The unit of the value, for the exported heading. */
  unit?: string;
  /** `number` aligns right and sorts the highest first; `prose` wraps; `text` also takes the spare width. */
  kind?: "number" | "prose" | "text";
  hint?: string;
  /** Follows the name on the screen only. */
  note?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  /** In the order to show until a heading is clicked. */
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  empty: ReactNode;
  /** How many to show at first. All of them are sorted and exported. */
  first?: number;
}

const MORE_ROWS = 200;

/** Saves rows as CSV. They are worked out only then. */
export function ExportButton({ label, cells }: { label: string; cells: () => CellValue[][] }) {
  function download() {
    const anchor = document.createElement("a");
    anchor.href = URL.createObjectURL(
      new Blob([toCsv(cells())], { type: "text/csv;charset=utf-8" }),
    );
    anchor.download = `weft-${slugOf(label)}.csv`;
    anchor.click();
    URL.revokeObjectURL(anchor.href);
  }
  return (
    <button className="line" aria-label={`Export ${label} as CSV`} onClick={download}>
      <Icon name="download" /> CSV
    </button>
  );
}

function cellsOf<Row>(columns: Column<Row>[], rows: readonly Row[]): CellValue[][] {
  const exported = columns.filter(({ value }) => value);
  return [
    exported.map(({ name, unit }) => (unit ? `${name} (${unit})` : name)),
    ...rows.map((row) => exported.map(({ value }) => value?.(row))),
  ];
}

export function Table<Row>({ label, columns, rows, rowKey, empty, first = 25 }: Props<Row>) {
  const orders = useView().order;
  const order = orders[slugOf(label)];
  const [limit, setLimit] = useState(first);
  if (rows.length === 0) return <Nothing>{empty}</Nothing>;

  const valueOf = columns.find(({ name }) => slugOf(name) === order?.by)?.value;
  const sorted = order && valueOf ? sortRows(rows, valueOf, order.descending) : rows;
  function sortBy({ name, kind }: Column<Row>) {
    const by = slugOf(name);
    const descending = order?.by === by ? !order.descending : kind === "number";
    adjust({ order: { ...orders, [slugOf(label)]: { by, descending } } });
  }
  const sortOf = ({ name }: Column<Row>) =>
    order?.by !== slugOf(name) ? undefined : order.descending ? "descending" : "ascending";

  return (
    <div className="table">
      <div className="table-scroll">
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.name} data-kind={column.kind} aria-sort={sortOf(column)}>
                  {column.value ? (
                    <button title={column.hint} onClick={() => sortBy(column)}>
                      {column.name}
                      {column.note && ` (${column.note})`}
                    </button>
                  ) : (
                    <span className="unseen">{column.name}</span>
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(0, limit).map((row) => (
              <tr key={rowKey(row)}>
                {columns.map(({ name, kind, cell, value }) => (
                  <td key={name} data-kind={kind}>
                    {cell ? cell(row) : (value?.(row) ?? <Unknown />)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer className="line loose caption">
        {rows.length > limit && (
          <>
            {formatCount(limit)} of {formatCount(rows.length)}
            <button onClick={() => setLimit(limit + MORE_ROWS)}>Show more</button>
          </>
        )}
        <span className="spacer" />
        <ExportButton label={label} cells={() => cellsOf(columns, sorted)} />
      </footer>
    </div>
  );
}
