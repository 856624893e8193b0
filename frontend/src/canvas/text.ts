import { endingsOf } from "../domain/names";

/** The longest ending of a name that fits. Digits count as zeros, so that a row shortens alike. */
export function fitted(context: CanvasRenderingContext2D, name: string, room: number) {
  return endingsOf(name).find(
    (ending) => context.measureText(ending.replace(/\d/g, "0")).width <= room,
  );
}
