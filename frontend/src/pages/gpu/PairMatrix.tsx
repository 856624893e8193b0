import { useState } from "react";
import { formatBytes, formatCount } from "../../domain/format";
import { Chip } from "../../ui/Filters";
import {
  colourScale,
  inBlocks,
  keyOf,
  type Measure,
  type Pair,
  type Scale,
  type Sum,
} from "./traffic";

export interface TrafficProps {
  sums: Map<string, Sum>;
  measure: Measure;
  scale: Scale;
  picked: Pair | null;
  onPick: (pair: Pair) => void;
}

const FORMATS = { bytes: formatBytes, count: formatCount };
const MOST_ROWS = 36;

export function describeSum({ from, to, value, isModelled }: Sum, measure: Measure): string {
  return `${from} → ${to}: ${isModelled ? "~" : ""}${FORMATS[measure](value)}`;
}

const nameOf = (run: string[]) => `${run[0] ?? ""}${run.length > 1 ? ` +${run.length - 1}` : ""}`;

/** Senders down, receivers across. Picking a block of several ends zooms into it. */
export function PairMatrix({
  names,
  sums,
  measure,
  scale,
  picked,
  onPick,
}: TrafficProps & { names: string[] }) {
  const [zoom, setZoom] = useState<{ from: string[]; to: string[] } | null>(null);
  const blocks = inBlocks(sums.values(), zoom?.from ?? names, zoom?.to ?? names, MOST_ROWS);
  const { least, most, colourOf } = colourScale(
    [...blocks.sums.values()].map(({ value }) => value),
    scale,
  );
  function cellOf(from: string[], to: string[]) {
    const sum = blocks.sums.get(keyOf({ from: from[0] ?? "", to: to[0] ?? "" }));
    if (!sum) return null;
    const words = describeSum({ ...sum, from: nameOf(from), to: nameOf(to) }, measure);
    return (
      <button
        style={{ background: colourOf(sum.value) }}
        title={words}
        aria-label={words}
        aria-pressed={picked !== null && from.includes(picked.from) && to.includes(picked.to)}
        onClick={() => (from.length + to.length > 2 ? setZoom({ from, to }) : onPick(sum))}
      />
    );
  }
  return (
    <>
      <table className="pair-matrix" aria-label="GPU traffic by sender and receiver">
        <thead>
          <tr>
            <td className="caption">From ↓ to →</td>
            {blocks.receivers.map((to) => (
              <th key={to[0]} scope="col">
                <span>{nameOf(to)}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {blocks.senders.map((from) => (
            <tr key={from[0]}>
              <th scope="row">{nameOf(from)}</th>
              {blocks.receivers.map((to) => (
                <td key={to[0]}>{cellOf(from, to)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="pair-scale line caption">
        {FORMATS[measure](Math.ceil(least))} <i /> {FORMATS[measure](most)}
        {zoom && <Chip onRemove={() => setZoom(null)}>Zoomed</Chip>}
      </p>
    </>
  );
}
