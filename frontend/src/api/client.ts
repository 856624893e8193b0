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

/** The routes that answer a GET with JSON. */
export type Route = {
  [P in keyof paths]: paths[P] extends { get: { responses: { 200: unknown } } } ? P : never;
}[keyof paths];

export type ParamsOf<R extends Route> = paths[R]["get"]["parameters"];
export type ReplyOf<R extends Route> =
  paths[R]["get"]["responses"][200]["content"]["application/json"];

/** Asks a route, with the parameters and the reply that the OpenAPI file gives it. */
export function get<R extends Route>(route: R, params: ParamsOf<R>, signal?: AbortSignal) {
  // openapi-fetch's own types cannot follow a route that is a type parameter.
  const send = api.GET as (route: R, init: object) => Promise<Reply<ReplyOf<R>>>;
  return bodyOf(send(route, { params, signal }));
}
