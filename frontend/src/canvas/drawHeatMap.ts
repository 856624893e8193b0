import { elementAt } from "../domain/elementAt";
import { shadeOf, type Grid } from "../domain/heatMap";
import type { Palette } from "./palette";

/** Cells of this many pixels or more get a line between them. */
const NARROWEST_RULED_CELL = 9;

const channelsOf = (colour: string) =>
  [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** Fills a square canvas with a grid, in the colours of utilisation. */
export function drawHeatMap(
  canvas: HTMLCanvasElement,
  grid: Grid,

  palette: Palette,
): void {
  const size = grid.side;
  const stops = palette.bands.utilization.slice(1).map(channelsOf);
  const image = new ImageData(size, size);
  for (let cell = 0; cell < size * size; cell++) {
    const bytes = grid.bytes[cell];
    if (!bytes) continue;
    const place = shadeOf(grid, bytes) * (stops.length - 1);
    const [below, above] = [
      elementAt(stops, Math.floor(place)),
      elementAt(stops, Math.ceil(place)),
    ];
    image.data.set(
      [...below.map((value, i) => value + (elementAt(above, i) - value) * (place % 1)), 255],
      4 * cell,
    );
  }
  const cells = new OffscreenCanvas(size, size);
  cells.getContext("2d")?.putImageData(image, 0, 0);

  const side = Math.round(canvas.clientWidth * devicePixelRatio);
  const context = Object.assign(canvas, { width: side, height: side }).getContext("2d");
  if (!context) return;
  context.imageSmoothingEnabled = size > side;
  context.drawImage(cells, 0, 0, side, side);
  if (canvas.clientWidth / size < NARROWEST_RULED_CELL) return;
  context.fillStyle = palette.named("panel");
  for (let line = 1; line < size; line++) {
    const at = Math.round((line * side) / size);
    context.fillRect(at, 0, 1, side);
    context.fillRect(0, at, side, 1);
  }
}
