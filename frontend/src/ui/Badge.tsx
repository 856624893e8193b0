import type { ReactNode } from "react";
import "./Badge.css";

interface Props {
  tone?: "good" | "warning" | "error";
  title?: string;
  children: ReactNode;
}

export function Badge({ tone, title, children }: Props) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}
