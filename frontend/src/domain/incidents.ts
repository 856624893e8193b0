import type { Incident, PortId } from "../api/types";

/** Those of the link at a port, whichever end they name, and whether or not it is up. */
export function incidentsAt({ guid, port }: PortId, incidents: readonly Incident[]): Incident[] {
  return incidents.filter((incident) =>
    [incident.port, incident.peer].some((end) => end?.guid === guid && end.port === port),
  );
}
