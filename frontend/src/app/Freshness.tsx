import { useServerTime } from "../api/clock";
import { useSweeps } from "../api/useLive";
import { formatClock, formatDuration, formatZone } from "../domain/format";
import { useWatch, type Watched } from "./watched";

/** Whether the fabric's values are live, on every page. */
export function Freshness() {
  const watch = useWatch();
  return watch && <Label live={watch.live} status={watch.status} />;
}

function Label({ live, status }: Omit<Watched, "fabric">) {
  useSweeps(live);
  const now = useServerTime();
  const { at } = live;
  const freshness = live.freshness(status);
  const age = at === null ? "" : `last sweep ${formatDuration(now - at)} ago`;
  const [state, detail] = {
    connecting: ["Connecting", ""],
    disconnected: ["Reconnecting", age],
    imported: ["Imported", "no counters"],
    unswept: ["No counters yet", ""],
    stale: ["Stale", age],
    live: ["Live", at === null ? "" : `${formatClock(at)} ${formatZone(at)}`],
  }[freshness];
  return (
    <p
      className="freshness"
      data-freshness={freshness}
      title={freshness === "stale" ? "Check that weft-collector is running" : undefined}
    >
      <strong role="status">{state}</strong>
      <span className="number">{detail}</span>
    </p>
  );
}
