import { BAND_FLOORS } from "../domain/bands";
import { HUES } from "../domain/colouring";

export type Palette = ReturnType<typeof readPalette>;

/** The current theme's colours, for what CSS cannot paint. styles/theme.css defines them. */
export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const named = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const bands = (scale: string) => BAND_FLOORS.map((_, band) => named(`${scale}-${band}`));
  return {
    named,
    font: named("font"),
    background: named("map"),
    text: named("text"),
    muted: named("text-muted"),
    border: named("border"),
    accent: named("accent"),
    error: named("error"),
    pod: named("pod"),
    chassis: named("chassis"),
    idle: named("utilization-0"),
    box: named("box"),
    boxEdge: named("box-edge"),
    unknown: named("unknown"),
    bands: {
      utilization: bands("utilization"),
      stall: bands("stall"),
      errors: bands("errors"),
    },
    hues: Array.from({ length: HUES + 1 }, (_, hue) => named(`hue-${hue}`)),
  };
}
