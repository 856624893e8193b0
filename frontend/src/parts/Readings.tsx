import type { ReactNode } from "react";
import type { Port } from "../api/types";
import { useView } from "../app/useView";
import { formatRate } from "../domain/format";
import { Value } from "../ui/Value";
import "./Readings.css";

/** A few large figures under their names. */
export function Readings({ of, isLive }: { of: Record<string, ReactNode>; isLive?: boolean }) {
  return (
    <dl className={isLive ? "readings live" : "readings"}>
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt className="caption">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function PortReadings({ port }: { port: Port }) {
  const doubt =
    port.stall_estimated &&
    Boolean(port.stall) &&
    "Estimated: the unit of this port’s wait counter had to be guessed";
  return (
    <Readings
      isLive={useView().at === null}
      of={{
        Utilisation: <Value of={port.utilization} />,
        Stall: <Value of={port.stall} doubt={doubt} />,
        Sending: <Value of={port.xmit_bytes_per_second} format={formatRate} />,
      }}
    />
  );
}
