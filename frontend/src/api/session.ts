import { api, ApiError, bodyOf } from "./client";

/** Trades a token for the session cookie, so that the page need not keep the token. */
export async function signIn(token: string): Promise<void> {
  // Anything else cannot go in a header, and fetch would report that as a network failure.
  if (!/^[!-~]+$/.test(token)) throw new ApiError(401, "That is not a token.");
  await bodyOf(api.POST("/session", { headers: { Authorization: `Bearer ${token}` } }));
}

export async function signOut(): Promise<void> {
  await bodyOf(api.DELETE("/session"));
}

/** The token of a `#token=` link, which is removed from the address bar and the history. */
export function takeTokenFromAddress(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token;
}
