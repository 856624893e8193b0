import { Fragment, useEffect, type ReactNode } from "react";
import "./Page.css";

interface PageProps {
  title: string;
  /** What sort of thing the title names. */
  kind?: string;
  badges?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Weft`;
  }, [title]);
}

/** A scrolling page: a heading over cards on a grid of twelve columns. */
export function Page({ title, kind, badges, tools, children }: PageProps) {
  useTitle(title);
  return (
    <div className="page">
      <header>
        <h1 className="truncated">
          {kind && <span className="muted">{kind} </span>}
          <bdi>{title}</bdi>
        </h1>
        {badges}
        <span className="spacer" />
        {tools}
      </header>
      <div className="cards">{children}</div>
    </div>
  );
}

interface CardProps {
  title: string;
  note?: ReactNode;
  tools?: ReactNode;
  /** Of twelve columns. */
  span?: number;
  /** It keeps its own height, and stays in view beside a taller card. */
  pinned?: boolean;
  /** Its parts keep their own heights, so that they line up with a like card beside it. */
  aligned?: boolean;
  children: ReactNode;
}

export function Card({ title, note, tools, span = 12, pinned, aligned, children }: CardProps) {
  return (
    <section
      className="card"
      aria-label={title}
      data-pinned={pinned}
      data-aligned={aligned}
      style={{ gridColumn: `span ${span}` }}
    >
      <header>
        <h2 className="truncated">{title}</h2>
        <span className="caption truncated spacer">{note}</span>
        {tools}
      </header>
      {children}
    </section>
  );
}

/** Names and values. One whose value is empty is left out. */
export function Facts({ facts, inline }: { facts: Record<string, ReactNode>; inline?: boolean }) {
  const Pair = inline ? "div" : Fragment;
  return (
    <dl className={inline ? "fact-strip" : "facts"}>
      {Object.entries(facts).map(
        ([name, value]) =>
          (Boolean(value) || value === 0) && (
            <Pair key={name}>
              <dt className={inline ? "caption" : "muted"}>{name}</dt>
              <dd>{value}</dd>
            </Pair>
          ),
      )}
    </dl>
  );
}

interface ChoiceProps<T> {
  label: string;
  /** The words for each value. */
  options: Record<T & string, string>;
  hints?: Record<T & string, string>;
  value: T;
  onChange: (value: T) => void;
}

/** One of a few, side by side. */
export function Choice<T extends string>({
  label,
  options,
  hints,
  value,
  onChange,
}: ChoiceProps<T>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          title={hints?.[option]}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </button>
      ))}
    </div>
  );
}

/** The option that an address names, or else the first. */
export function chosenOf<T extends string>(options: Record<T, string>, named: string | null): T {
  const keys = Object.keys(options) as [T, ...T[]];
  return keys.find((key) => key === named) ?? keys[0];
}
