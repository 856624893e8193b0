import type { Locator, Page } from "playwright-core";
import { WHOLE_MAP } from "../../src/domain/camera";
import type { Point } from "../../src/domain/curve";
import type { Fabric } from "../../src/domain/fabric";
import { layOut } from "../../src/domain/layout";
import { Scene } from "../../src/domain/scene";

/** The pixels of a canvas at one moment. */
export class Picture {
  private constructor(
    readonly width: number,
    readonly rgba: Buffer,
  ) {}

  static async of(canvas: Locator): Promise<Picture> {
    const { width, base64 } = await canvas.evaluate((source: HTMLCanvasElement) => {
      // Reading from a copy leaves the page's own canvas drawn as it is for users.
      const copy = new OffscreenCanvas(source.width, source.height).getContext("2d");
      if (!copy) throw new Error("No canvas");
      copy.drawImage(source, 0, 0);
      const { data } = copy.getImageData(0, 0, source.width, source.height);
      let bytes = "";
      for (let at = 0; at < data.length; at += 8192)
        bytes += String.fromCharCode(...data.subarray(at, at + 8192));
      return { width: source.width, base64: btoa(bytes) };
    });
    return new Picture(width, Buffer.from(base64, "base64"));
  }

  /** Like `#7c3aed`. */
  colourAt({ x, y }: Point): string {
    const offset = 4 * (Math.floor(y) * this.width + Math.floor(x));
    return `#${this.rgba.toString("hex", offset, offset + 3)}`;
  }

  /** How far a pixel is from the background, which is the top left one: 0 to 255. */
  contrastAt({ x, y }: Point): number {
    const offset = 4 * (Math.floor(y) * this.width + Math.floor(x));
    return Math.max(
      ...[0, 1, 2].map((channel) =>
        Math.abs(this.rgba.readUInt8(offset + channel) - this.rgba.readUInt8(channel)),
      ),
    );
  }

  count(colour: string): number {
    const opaque = parseInt(`${colour.slice(1)}ff`, 16);
    let count = 0;
    for (let offset = 0; offset < this.rgba.length; offset += 4)
      if (this.rgba.readUInt32BE(offset) === opaque) count++;
    return count;
  }
}

export const mapCanvas = (page: Page): Locator =>
  page.getByRole("application").locator("canvas").first();

/** Where the page has drawn each part of the fabric, before any zooming. */
export async function sceneOn(page: Page, fabric: Fabric): Promise<Scene> {
  const size = await mapCanvas(page).evaluate((canvas) => ({
    width: canvas.clientWidth,
    height: canvas.clientHeight,
  }));
  return new Scene(layOut(fabric), size, WHOLE_MAP);
}

export function themeColour(page: Page, name: string): Promise<string> {
  return page.evaluate(
    (variable) => getComputedStyle(document.documentElement).getPropertyValue(variable),
    `--${name}`,
  );
}
