import { historyQuery, portQuery } from "../../api/queries";
import type { Port, PortId } from "../../api/types";
import { usePolled } from "../../api/usePolled";
import { errorCounts } from "../../domain/counters";
import { reverse, type Direction, type Fabric } from "../../domain/fabric";
import { formatCount, formatPercent, formatRate } from "../../domain/format";
import { Badge } from "../../ui/Badge";
import { FractionChart } from "../../ui/FractionChart";
import { Nothing, Pending } from "../../ui/Notice";
import { DirectionName } from "./DirectionName";
import { PortJobs } from "./PortJobs";
import "./DirectionPane.css";

interface Props {
  fabric: Fabric;
  direction: Direction;
  imported: boolean;
}

/** One direction of a link: what leaves by one of its ports. */
export function DirectionPane({ fabric, direction, imported }: Props) {
  const id = fabric.port(direction);
  const { data: port, failure } = usePolled(portQuery(fabric.name, id));
  const sender = fabric.senderName(direction);
  return (
    <section
      className="pane direction-pane"
      aria-label={`${sender} to ${fabric.senderName(reverse(direction))}`}
    >
      <header>
        <h3>
          <DirectionName fabric={fabric} direction={direction} />
        </h3>
        {port && failure && (
          <Badge tone="warning" title={failure.message}>
            not updating
          </Badge>
        )}
      </header>
      {!port && <Pending what="the port" error={failure} />}
      {port &&
        imported &&
        (port.jobs.length > 0 ? (
          <PortJobs port={port} />
        ) : (
          <p className="muted">
            Imported, so there are no counters for {id.guid} port {id.port}.
          </p>
        ))}
      {port && !imported && (
        <>
          <div className="direction-columns">
            <div>
              <Readings port={port} />
              <History fabric={fabric.name} port={id} />
            </div>
            <PortJobs port={port} />
          </div>
          <Errors port={port} sender={sender} />
        </>
      )}
    </section>
  );
}

function Readings({ port }: { port: Port }) {
  const isEstimate = port.stall_estimated && Boolean(port.stall);
  return (
    <dl className="readings">
      <div>
        <dt className="caption">Utilisation</dt>
        <dd>{formatPercent(port.utilization)}</dd>
      </div>
      <div
        title={isEstimate ? "The unit of this port’s wait counter had to be guessed" : undefined}
      >
        <dt className="caption">{isEstimate ? "Stall (estimated)" : "Stall"}</dt>
        <dd>
          {isEstimate && "~"}
          {formatPercent(port.stall)}
        </dd>
      </div>
      <div>
        <dt className="caption">Sending</dt>
        <dd>{formatRate(port.xmit_bytes_per_second)}</dd>
      </div>
    </dl>
  );
}

function History({ fabric, port }: { fabric: string; port: PortId }) {
  const { data, failure } = usePolled(historyQuery(fabric, port));
  if (!data) return <Pending what="the history" error={failure} />;
  const [utilization, stall] = data;
  if (!data.some(({ points }) => points.some(([, value]) => value !== null))) {
    return <Nothing>No readings in the last 15 minutes.</Nothing>;
  }
  return <FractionChart utilization={utilization.points} stall={stall.points} />;
}

function Errors({ port, sender }: { port: Port; sender: string }) {
  const errors = errorCounts(port);
  const place = `${sender} port ${port.port}`;
  if (errors === null)
    return <p className="caption">The error counters of {place} have not been read.</p>;
  if (errors.length === 0) return <p className="caption">No errors counted at {place}.</p>;
  return (
    <p className="port-errors caption">
      Errors at {place} since its counters were reset:
      {errors.map(({ name, count, saturated }) => (
        <Badge
          key={name}
          tone="error"
          title={saturated ? "The counter is stuck at its maximum" : undefined}
        >
          {name} {formatCount(count)}
          {saturated && "+"}
        </Badge>
      ))}
    </p>
  );
}
