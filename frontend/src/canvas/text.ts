import { endingsOf } from "../domain/names";

const MOST_REMEMBERED = 5000;
/** By font and name. Measuring is the slow part of labelling, and a pan repeats it in every frame. */
const measured = new Map<string, { ending: string; width: number }[]>();
document.fonts.addEventListener("loadingdone", () => measured.clear());

/** The longest ending of a name that fits. Digits count as zeros, so that a row shortens alike. */
export function fitted(context: CanvasRenderingContext2D, name: string, room: number) {
  const key = `${context.font} ${name}`;
  let endings = measured.get(key);
  if (!endings) {
    if (measured.size >= MOST_REMEMBERED) measured.clear();
    endings = endingsOf(name).map((ending) => ({
      ending,
      width: context.measureText(ending.replace(/\d/g, "0")).width,
    }));
    measured.set(key, endings);
  }
  return endings.find(({ width }) => width <= room)?.ending;
}
