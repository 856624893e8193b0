import { useSyncExternalStore } from "react";
import type { PortId } from "../api/types";

import type { TimeRange } from "../domain/timeRange";
import { changeView, formatView, parseView, type View } from "../domain/view";

let parsed = { search: "", view: parseView("") };

function currentView(): View {
  const { search } = location;
  if (search !== parsed.search) parsed = { search, view: parseView(search) };
  return parsed.view;
}

function subscribe(listener: () => void): () => void {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

export function useView(): View {
  return useSyncExternalStore(subscribe, currentView);
}

/** The view's time range, or else the last so many seconds. */
export function useRange(last: number): TimeRange {
  return useView().range ?? { last };
}

export function addressOf(change: Partial<View>): string {
  return location.pathname + formatView(changeView(currentView(), change));
}

function go(change: Partial<View>, how: "pushState" | "replaceState"): void {
  const address = addressOf(change);
  if (address === location.pathname + location.search) return;
  history[how](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the view, as a step that the browser's Back button undoes. */
export const navigate = (change: Partial<View>): void => go(change, "pushState");

/** For what changes many times in one gesture, like typing or dragging. */
export const adjust = (change: Partial<View>): void => go(change, "replaceState");

/** What the map lights up: one thing at a time. */
export const NO_FOCUS = {
  job: null,
  user: null,
  host: null,
  switch: null,
  tree: null,
  source: null,
  target: null,
  link: null,
} satisfies Partial<View>;

export function focusOn(focus: Partial<View>): void {
  navigate({ ...NO_FOCUS, ...focus });
}

/** What is in focus stays lit, so that its links can be looked at one by one. */
export function chooseLink(link: PortId | null): void {
  navigate({ link });
}
