import { useQuery, type QueryKey, type UseQueryOptions } from "@tanstack/react-query";
import { useState } from "react";

/**
 * A query's data and its last failure. useQuery forgets its error each time that it asks again
 * with no data, so that a polled error would flicker.
 */
export function usePolled<T, Key extends QueryKey>(options: UseQueryOptions<T, Error, T, Key>) {
  const { data, error, errorUpdateCount, isSuccess, isPlaceholderData, refetch } =
    useQuery(options);
  const [held, setHeld] = useState<Error | null>(null);
  const failure = isSuccess || errorUpdateCount === 0 ? null : (error ?? held);
  if (failure !== held) setHeld(failure);
  return { data, failure, refetch, isCurrent: isSuccess && !isPlaceholderData };
}
