import { useMemo, useSyncExternalStore } from "react";
import type { PortId } from "../api/types";
import type { JobRef } from "../domain/jobs";
import { formatView, parseView, type View } from "../domain/view";

function subscribe(listener: () => void): () => void {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

export function useView(): View {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => parseView(search), [search]);
}

/** Changes part of the view, as a step that the browser's Back button undoes. */
export function navigate(change: Partial<View>): void {
  const search = formatView({ ...parseView(location.search), ...change });
  if (search === location.search) return;
  history.pushState(null, "", location.pathname + search);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function chooseJob(job: JobRef | null): void {
  navigate({ job, link: null });
}

/** A chosen job stays lit, so that its links can be looked at one by one. */
export function chooseLink(link: PortId | null): void {
  navigate({ link });
}
