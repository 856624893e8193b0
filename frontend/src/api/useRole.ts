import { useApi } from "./useApi";

/** Whether this session may change anything. */
export function useIsAdmin(): boolean {
  return useApi("/session", {}, { every: false }).data?.role === "admin";
}
