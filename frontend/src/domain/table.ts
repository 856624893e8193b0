import { compareNames } from "./names";

/** What a cell sorts by and exports. Null is unknown. */
export type CellValue = string | number | null | undefined;

export interface Order {
  /** A column's slug. */
  by: string;
  descending: boolean;
}

/** A name as addresses and files have it: `Ran for` is `ran-for`. */
export function slugOf(name: string): string {
  return name.toLowerCase().match(/\w+/g)?.join("-") ?? "";
}

const isMissing = (value: CellValue) => value == null || Number.isNaN(value);

/** Stable. Unknown values come last in either order. */
export function sortRows<Row>(
  rows: readonly Row[],
  valueOf: (row: Row) => CellValue,
  descending: boolean,
): Row[] {
  const compare = (a: CellValue, b: CellValue) => {
    if (isMissing(a) || isMissing(b)) return Number(isMissing(a)) - Number(isMissing(b));
    const order =
      typeof a === "number" && typeof b === "number" ? a - b : compareNames(String(a), String(b));
    return descending ? -order : order;
  };
  return rows
    .map((row) => ({ row, value: valueOf(row) }))
    .sort((a, b) => compare(a.value, b.value))
    .map(({ row }) => row);
}

/** Spells out what a terminal would obey, and what reverses the text around it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

function csvField(value: CellValue): string {
  if (isMissing(value)) return "";
  if (typeof value === "number") return String(value);
  // A spreadsheet takes what begins like this for a formula, quoted or not.
  const text = printable(String(value)).replace(/^\s*[=+\-@]/, "'$&");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180. Unknown is an empty field. */
export function toCsv(rows: readonly (readonly CellValue[])[]): string {
  return rows.map((row) => `${row.map(csvField).join(",")}\r\n`).join("");
}
