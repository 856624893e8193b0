import { useServerTime } from "../../api/clock";
import type { PortId } from "../../api/types";

import { formatDuration, formatMoment } from "../../domain/format";
import { incidentsAt } from "../../domain/incidents";
import { Severity, useIncidents } from "../../parts/EventTable";
import { Pending } from "../../ui/Notice";
import "./LinkIncidents.css";

export function LinkIncidents({
  fabric,
  port,
  at: moment,
}: {
  fabric: string;
  port: PortId;
  at: number | null;
}) {
  const { data, failure } = useIncidents(fabric, moment);
  const now = useServerTime();
  if (!data) return failure && <Pending what="the incidents" error={failure} />;
  const incidents = incidentsAt(port, data.incidents);
  if (incidents.length === 0) return null;
  return (
    <ul className="link-incidents" aria-label="Open incidents">
      {incidents.map(({ kind, severity, message, at }) => (
        <li key={`${kind} ${message}`}>
          <Severity severity={severity} />
          <span>{message}</span>
          <span className="caption number" title={`Since ${formatMoment(at)}`}>
            for {formatDuration((moment ?? now) - at)}
          </span>
        </li>
      ))}
    </ul>
  );
}
