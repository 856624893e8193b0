/** Where each colour band begins. Band 0 is idle. */
export const BAND_FLOORS = [0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9] as const;

export const UNKNOWN_BAND = -1;

export function bandOf(value: number | null | undefined): number {
  if (value == null) return UNKNOWN_BAND;
  // A loop, since this runs for every port in every sweep.
  let band = UNKNOWN_BAND;
  while (band < BAND_FLOORS.length - 1 && value >= (BAND_FLOORS[band + 1] ?? 0)) band++;
  return band;
}
