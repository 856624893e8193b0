import { skipToken, useMutation } from "@tanstack/react-query";
import { periodOf, stepFor, type Period, type TimeRange } from "../domain/timeRange";
import { get, type ParamsOf, type ReplyOf, type Route } from "./client";
import { serverTime } from "./clock";
import { POLL_MS, queryClient } from "./queries";
import { usePolled } from "./usePolled";

interface Options {
  /** Sent as `from` and `to`, worked out anew for each request. */
  range?: TimeRange | null;
  /** Sends the `step` that gives at most this many points over the range. */
  points?: number;
  /** Milliseconds between requests. False asks once, unless that fails. */
  every?: number | false;
}

/** What a page knows of one request. With both `data` and a `failure`, the data is stale. */
export interface Answer<T> {
  data: T | undefined;
  failure: Error | null;
}

/** A reply about a moment this recent may still change, as late reports arrive. */
const SETTLING_SECONDS = 120;

function timesFor({ range, points }: Options): (Period & { step?: number }) | undefined {
  if (!range) return undefined;
  const period = periodOf(range, Math.ceil(serverTime()));
  return points === undefined ? period : { ...period, step: stepFor(period, points) };
}

/**
 * Keeps a route's reply up to date. Null `params` asks nothing. While only the time changes, the
 * last reply stays, so that zooming and replaying do not flash.
 */
export function useApi<R extends Route>(route: R, params: ParamsOf<R> | null, options: Options = {}) {
  const { range, every = POLL_MS } = options;
  const { path, query } = (params ?? {}) as { path?: object; query?: { at?: string } };
  const subject = JSON.stringify([route, params && path, { ...query, at: undefined }]);
  const end = query?.at === undefined ? range && "to" in range && range.to : Number(query.at);

  const { data, failure } = usePolled({
    queryKey: [subject, query?.at, range, options.points],
    queryFn: params
      ? async ({ signal }) => {
          const times = timesFor(options);
          const sent = { path, query: { ...query, ...times } } as ParamsOf<R>;
          return { body: await get(route, sent, signal), period: times };
        }
      : skipToken,
    placeholderData: (previous, asked) => (asked?.queryKey[0] === subject ? previous : undefined),
    refetchInterval({ state }) {
      if (state.status === "error") return POLL_MS;
      return end && end < serverTime() - SETTLING_SECONDS ? false : every;
    },
    // A replay asks for a new moment every second, and each reply may be large.
    gcTime: query?.at === undefined ? 60_000 : 5000,
  });
  const body: ReplyOf<R> | undefined = data?.body;
  return { data: body, failure, period: data?.period };
}

/** A change on the server, after which everything on the page is asked for again. */
export function useChange<Input = void>(send: (input: Input) => Promise<unknown>) {
  return useMutation({
    mutationFn: send,
    onSuccess: () =>
      queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "topology" }),
  });
}
