import { useSyncExternalStore } from "react";
import { readPalette, type Palette } from "../canvas/palette";

type Theme = "light" | "dark";

const STORAGE_KEY = "weft.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();
let current: { theme: Theme; palette: Palette };

const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");

function storedTheme(): Theme | null {
  const stored = localStorage.getItem(STORAGE_KEY);
  return stored === "light" || stored === "dark" ? stored : null;
}

function applyTheme(): void {
  const theme = storedTheme() ?? systemTheme();
  document.documentElement.dataset.theme = theme;
  current = { theme, palette: readPalette() };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Call once, before anything renders. */
export function startTheme(): void {
  applyTheme();
  prefersDark.addEventListener("change", applyTheme);
}

/** Switching back to the system's theme means following the system again. */
export function toggleTheme(): void {
  const theme = current.theme === "dark" ? "light" : "dark";
  if (theme === systemTheme()) localStorage.removeItem(STORAGE_KEY);
  else localStorage.setItem(STORAGE_KEY, theme);
  applyTheme();
}

export function useTheme() {
  return useSyncExternalStore(subscribe, () => current);
}
