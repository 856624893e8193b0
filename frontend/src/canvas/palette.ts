import { BAND_FLOORS } from "../domain/bands";
import type { Metric } from "../domain/liveLoad";

export type Palette = ReturnType<typeof readPalette>;

/** The current theme's colours, for what CSS cannot paint. styles/theme.css defines them. */
export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const bands = (metric: Metric) => BAND_FLOORS.map((_, band) => read(`${metric}-${band}`));
  return {
    font: read("font"),
    background: read("map"),
    text: read("text"),
    muted: read("text-muted"),
    border: read("border"),
    accent: read("accent"),
    box: read("box"),
    boxEdge: read("box-edge"),
    unknown: read("unknown"),
    bands: { utilization: bands("utilization"), stall: bands("stall") },
    series: { utilization: read("utilization"), stall: read("stall") },
  };
}
