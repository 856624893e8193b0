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
  /** Seconds. A finer step than reports come at would leave gaps between them. */
  leastStep?: number;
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

function timesFor({
  range,
  points,
  leastStep = 1,
}: Options): (Period & { step?: number }) | undefined {
  if (!range) return undefined;
  const period = periodOf(range, Math.ceil(serverTime()));
  return points === undefined
    ? period
    : { ...period, step: Math.max(leastStep, stepFor(period, points)) };
}

interface Params {
  path?: object;
  query?: { at?: string };
}

/**
 * Keeps a route's replies to several requests up to date, together. Null asks nothing. While only
 * the time changes, the last replies stay, so that zooming and replaying do not flash.
 */
export function useApis<R extends Route>(
  route: R,
  requests: ParamsOf<R>[] | null,
  options: Options = {},
) {
  const { range, points, every = POLL_MS } = options;
  const list = requests as Params[] | null;
  const subject = JSON.stringify([
    route,
    list?.map(({ path, query }) => [path, { ...query, at: undefined }]),
  ]);
  const moments = list?.map(({ query }) => Number(query?.at ?? Infinity)) ?? [];
  const end = range && "to" in range ? range.to : Math.max(...moments);

  async function ask(signal: AbortSignal, all: Params[]) {
    const times = timesFor(options);
    const send = ({ path, query }: Params) =>
      get(route, { path, query: { ...query, ...times } } as ParamsOf<R>, signal);
    return { bodies: await Promise.all(all.map(send)), period: times };
  }
  const { data, failure, isCurrent } = usePolled({
    queryKey: [subject, moments.join(), range, points],
    queryFn: list ? ({ signal }) => ask(signal, list) : skipToken,
    placeholderData: (previous, asked) => (asked?.queryKey[0] === subject ? previous : undefined),
    refetchInterval({ state }) {
      if (state.status === "error") return POLL_MS;
      if (every === false || end < serverTime() - SETTLING_SECONDS) return false;
      // A chart of a month gains nothing in a few seconds.
      return Math.max(every, 500 * (timesFor(options)?.step ?? 0));
    },
    staleTime: every === false ? 60_000 : 0,
    // A replay asks for a new moment every second, and each reply may be large.
    gcTime: moments.some(Number.isFinite) ? 5000 : 60_000,
  });
  const bodies: ReplyOf<R>[] | undefined = data?.bodies;
  return { data: bodies, failure, isCurrent, period: data?.period };
}

/** Likewise, for one request. */
export function useApi<R extends Route>(route: R, params: ParamsOf<R> | null, options?: Options) {
  const { data, ...rest } = useApis(route, params && [params], options);
  return { ...rest, data: data?.[0] };
}

/** A change on the server, after which everything on the page is asked for again. */
export function useChange<Input = void>(send: (input: Input) => Promise<unknown>) {
  return useMutation({
    mutationFn: send,
    onSuccess: () =>
      queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "topology" }),
  });
}
