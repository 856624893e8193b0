import type { ReactNode } from "react";
import type { Answer } from "../api/useApi";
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

interface AwaitProps<T> {
  answer: Answer<T>;
  what: string;
  /** Holds a chart's height while it loads, so that the page does not jump. */
  reserve?: boolean;
  children: (data: T) => ReactNode;
}

/** Shows a reply once there is one. If later requests fail it stays, faded and marked. */
export function Await<T>({ answer: { data, failure }, what, reserve, children }: AwaitProps<T>) {
  if (data === undefined) {
    const pending = <Pending what={what} error={failure} />;
    return reserve ? <div className="reserved">{pending}</div> : pending;
  }
  return (
    <div className="answer" data-stale={failure !== null}>
      {failure && <p className="stale-note">Not updating: {failure.message}</p>}
      {children(data)}
    </div>
  );
}

/** Why a change was refused, if it was. */
export function Refusal({ error }: { error: Error | null }) {
  return (
    error && (
      <p className="problem" role="alert">
        {error.message}
      </p>
    )
  );
}
