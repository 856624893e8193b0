import { useApi } from "./useApi";

/** Who is signed in. Undefined until that is known. */
export function useSession() {
  return useApi("/session", {}, { every: false }).data;
}

/** Whether this session may change anything. */
export const useIsAdmin = (): boolean => useSession()?.role === "admin";

/** Whether it is a cluster user's, which sees no other's jobs. */
export const useIsUser = (): boolean => useSession()?.role === "user";

/** Whether it may ask for alerts and for Weft's own health. */
export function useIsStaff(): boolean {
  const role = useSession()?.role;
  return role === "admin" || role === "viewer";
}
