import type { ReactNode } from "react";
import "./Notice.css";

interface Props {
  title: string;
  tone?: "error";
  children?: ReactNode;
}

/** Fills the place of something that cannot be shown, and says why. */
export function Notice({ title, tone, children }: Props) {
  return (
    <div className="notice" role={tone === "error" ? "alert" : "status"}>
      <div>
        <h2 className={tone === "error" ? "problem" : undefined}>{title}</h2>
        {children}
      </div>
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <p className="loading muted" role="status">
      Loading {what}…
    </p>
  );
}

/** A line in place of a list or a chart that is empty. */
export function Nothing({ children }: { children: ReactNode }) {
  return <p className="nothing muted">{children}</p>;
}

/** What stands in for a query's data until there is some. */
export function Pending({ what, error }: { what: string; error: Error | null }) {
  if (!error) return <Loading what={what} />;
  return (
    <p className="nothing problem" role="alert">
      Cannot load {what}: {error.message}
    </p>
  );
}
