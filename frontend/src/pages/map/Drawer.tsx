import type { ReactNode } from "react";
import { IconButton } from "../../ui/Icon";
import "./Drawer.css";

interface Props {
  label: string;
  heading: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** The panel under the map, for whatever is chosen. */
export function Drawer({ label, heading, onClose, children }: Props) {
  return (
    <section className="drawer" aria-label={label}>
      <header>
        {heading}
        <span className="spacer" />
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <div className="drawer-body">{children}</div>
    </section>
  );
}
