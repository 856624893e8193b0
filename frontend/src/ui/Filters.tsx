import type { ReactNode } from "react";
import { adjust, navigate, useView } from "../app/useView";
import { Icon } from "./Icon";

/** Text that the view keeps as `q`. */
export function TextFilter({ label, placeholder }: { label: string; placeholder: string }) {
  const { q } = useView();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      size={24}
      value={q ?? ""}
      onChange={(event) => adjust({ q: event.target.value })}
    />
  );
}

interface SelectProps {
  label: string;
  field: "state" | "kind" | "sort";
  /** The words for each value. The empty one is the default. */
  options: Record<string, string>;
}

export function SelectFilter({ label, field, options }: SelectProps) {
  const value = useView()[field] ?? "";
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => navigate({ [field]: event.target.value })}
    >
      {Object.entries({ ...options, [value]: options[value] ?? value }).map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}

/** A filter that is in force. Clicking it takes it away. */
export function Chip({ onRemove, children }: { onRemove: () => void; children: ReactNode }) {
  return (
    <button className="chip" title="Remove this filter" onClick={onRemove}>
      <span className="truncated">{children}</span>
      <Icon name="close" />
    </button>
  );
}
