import type { Fabric } from "../../domain/fabric";
import { countOf, formatLinkSpeed, formatMoment } from "../../domain/format";

/** Stands in for the busiest links, with what the cabling alone can tell. */
export function ImportedFabric({ fabric, at }: { fabric: Fabric; at: number }) {
  const counts = new Map<string, number>();
  for (const speed of fabric.links.map(formatLinkSpeed))
    counts.set(speed, (counts.get(speed) ?? 0) + 1);
  return (
    <section className="side-section brief" aria-label="Imported fabric">
      <header>
        <h2>Imported fabric</h2>
        <span className="caption">{formatMoment(at)}</span>
      </header>
      <p className="muted">
        It was read from a file, so it has cabling but no counters. Run <code>weft-collector</code>{" "}
        on it to see its traffic.
      </p>
      <ul className="rows" aria-label="Links by speed">
        {[...counts]
          .sort(([, a], [, b]) => b - a)
          .map(([speed, count]) => (
            <li key={speed} className="row line">
              {speed}
              <span className="spacer" />
              <span className="number muted">{countOf(count, "link")}</span>
            </li>
          ))}
      </ul>
    </section>
  );
}
