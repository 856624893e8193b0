import type { Incident, PortId } from "../api/types";

/** Those of the link at a port, whichever end they name, and whether or not it is up. */
export function incidentsAt({ guid, port }: PortId, incidents: readonly Incident[]): Incident[] {
  return incidents.filter((incident) =>
    [incident.port, incident.peer].some((end) => end?.guid === guid && end.port === port),
  );
}

export const EVENT_KINDS: Incident["kind"][] = [
  "link_down",
  "link_up",
  "link_flapping",
  "link_degraded",
  "port_errors",
  "counter_reset",
  "counter_saturated",
  "switch_down",
  "switch_up",
  "host_rebooted",
  "device_unresponsive",
  "subnet_manager_changed",
  "subnet_manager_missing",
  "route_loop",
  "route_dead_end",
  "uplinks_uneven",
];
