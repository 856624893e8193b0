import createClient from "openapi-fetch";
import type { paths } from "./schema";

export const apiRoot = new URL("api/v1/", document.baseURI);

export const api = createClient<paths>({ baseUrl: apiRoot.href });

/** A failed request. `status` is 0 where no reply came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

interface Reply<T> {
  data?: T;
  error?: { error?: string };
  response: Response;
}

/** The body of a successful reply. Anything else throws an ApiError that is fit to show. */
export async function bodyOf<T>(request: Promise<Reply<T>>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0, "weftd does not answer. Check that it is running.");
  });
  if (response.ok) return data as T;
  throw new ApiError(response.status, error?.error ?? `The server answered ${response.status}.`);
}
