import "./Meter.css";

/** A thin bar beside a number that says the same. `colour` names a variable of the theme. */
export function Meter({
  fraction,
  colour,
}: {
  fraction: number | null | undefined;
  colour: string;
}) {
  return (
    <span className="meter" aria-hidden>
      <span
        style={{ width: `${Math.min(1, fraction || 0) * 100}%`, background: `var(--${colour})` }}
      />
    </span>
  );
}
