/** Without a cluster and an attempt, it means the newest job with that id. */
export interface JobRef {
  id: string;
  cluster?: string;
  attempt?: number;
}

export function jobKey({ id, cluster, attempt }: JobRef): string {
  return JSON.stringify([cluster, id, attempt]);
}
