import type { ReactNode } from "react";
import { useApi } from "../api/useApi";
import { Link } from "../ui/Link";
import { Notice, Pending } from "../ui/Notice";

/** Tells a cluster user who follows a link that the page is closed, instead of failing card by card. */
export function StaffOnly({ children }: { children: ReactNode }) {
  const { data, failure } = useApi("/session", {}, { every: false });
  if (!data) return <Pending what="the session" error={failure} />;
  if (data.role !== "user") return children;
  return (
    <Notice title="This page is for the site’s staff">
      <p>
        <Link to={{ page: "jobs" }}>See your jobs</Link>
      </p>
    </Notice>
  );
}
