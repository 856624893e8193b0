import { atMoment, FAST_POLL_MS } from "../../api/queries";
import type { Port } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useView } from "../../app/useView";
import { errorCounts } from "../../domain/counters";
import { reverse, type Direction, type Fabric } from "../../domain/fabric";
import { formatCount } from "../../domain/format";

import { DirectionName } from "../../parts/DirectionName";
import { LoadChart, portScope } from "../../parts/FabricChart";
import { PortReadings } from "../../parts/Readings";
import { useChartRange } from "../../parts/useChartRange";
import { Badge } from "../../ui/Badge";
import { Pending } from "../../ui/Notice";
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
  const { at } = useView();
  const range = useChartRange(fabric.name);
  const params = { path: { fabric: fabric.name, ...id }, query: atMoment(at) };
  const { data: port, failure } = useApi("/fabrics/{fabric}/ports/{guid}/{port}", params, {
    every: FAST_POLL_MS,
  });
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
              <PortReadings port={port} />
              <LoadChart
                fabric={fabric.name}
                scope={portScope(id)}
                range={range}
                estimated={port.stall_estimated}
              />
            </div>
            <PortJobs port={port} />
          </div>
          <Errors port={port} sender={sender} />
        </>
      )}
    </section>
  );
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
