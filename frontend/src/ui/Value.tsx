import type { Basis } from "../api/types";
import { formatPercent, isKnown, UNKNOWN, type Reading } from "../domain/format";
import { Meter } from "./Meter";
import "./Value.css";

export const BASIS_MEANINGS: Record<Basis, string> = {
  measured: "Measured: the job’s ranks counted these bytes",
  modelled: "Modelled: worked out from the job’s collective calls",
  estimated: "Estimated: inferred without the job’s own counts",
  imported: "Imported from another tool’s file",
};

export function Unknown() {
  return (
    <span className="muted" title="Unknown">
      {UNKNOWN}
    </span>
  );
}

interface Props {
  of: Reading;
  format?: (value: Reading) => string;
  basis?: Basis;
  /** Why it is only an estimate, where no basis says so. */
  doubt?: string | false;
}

/** A number, a percentage by default. Unknown is a dash, and an estimate is marked with a tilde. */
export function Value({ of, format = formatPercent, basis, doubt }: Props) {
  if (!isKnown(of)) return <Unknown />;
  const why = basis === "modelled" || basis === "estimated" ? BASIS_MEANINGS[basis] : doubt;
  if (!why) return format(of);
  return (
    <span className="estimate" title={why}>
      ~{format(of)}
    </span>
  );
}

/** A value beside a bar, which is full at `most`. */
export function Gauge({ colour, most = 1, ...value }: Props & { colour: string; most?: number }) {
  return (
    <span className="gauge">
      <Meter fraction={(value.of ?? 0) / most} colour={colour} />
      <span className="number" data-wide={value.format !== undefined}>
        <Value {...value} />
      </span>
    </span>
  );
}
