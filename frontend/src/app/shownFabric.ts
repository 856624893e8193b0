import { queryClient, statusQuery, topologyQuery } from "../api/queries";
import type { Status } from "../api/types";
import { parseView, type View } from "../domain/view";

/** Undefined while there is none. */
export function shownFabric(view: View, { fabrics }: Status): string | undefined {
  // Importing a file must not take the front page from a fabric that is watched.
  return view.fabric ?? (fabrics.find(({ imported }) => !imported) ?? fabrics[0])?.name;
}

/** Asks for what every page needs, without waiting for each step to be rendered. */
export async function askEarly(): Promise<void> {
  try {
    const status = await queryClient.query(statusQuery);
    const wanted = shownFabric(parseView(location.search), status);
    const fabric = status.fabrics.find(({ name }) => name === wanted);
    if (fabric) await queryClient.query(topologyQuery(fabric.name));
  } catch {
    // The page watches the same queries, and shows why they failed.
  }
}
