import { incidentsQuery } from "../../api/queries";
import type { PortId } from "../../api/types";
import { useServerTime } from "../../api/useLive";
import { usePolled } from "../../api/usePolled";
import { formatDuration, formatMoment } from "../../domain/format";
import { incidentsAt } from "../../domain/incidents";
import { Badge } from "../../ui/Badge";
import { Pending } from "../../ui/Notice";
import "./LinkIncidents.css";

const TONES = { info: undefined, warning: "warning", critical: "error" } as const;

export function LinkIncidents({ fabric, port }: { fabric: string; port: PortId }) {
  const { data, failure } = usePolled(incidentsQuery(fabric));
  const now = useServerTime();
  if (!data) return failure && <Pending what="the incidents" error={failure} />;
  const incidents = incidentsAt(port, data);
  if (incidents.length === 0) return null;
  return (
    <ul className="link-incidents" aria-label="Open incidents">
      {incidents.map(({ kind, severity, message, at }) => (
        <li key={`${kind} ${message}`}>
          <Badge tone={TONES[severity]}>{severity}</Badge>
          <span>{message}</span>
          <span className="caption number" title={`Since ${formatMoment(at)}`}>
            for {formatDuration(now - at)}
          </span>
        </li>
      ))}
    </ul>
  );
}
