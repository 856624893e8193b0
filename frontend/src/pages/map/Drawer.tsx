import type { ReactNode } from "react";
import { IconButton } from "../../ui/Icon";
import "./Drawer.css";

interface Props {
  label: string;
  heading: ReactNode;
  tools?: ReactNode;
  /** Stays in view between the heading and the body. */
  banner?: ReactNode;
  /** As high as its content, for when there is little to show. */
  isBrief?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The panel under the map, for whatever is chosen. */
export function Drawer({ label, heading, tools, banner, isBrief, onClose, children }: Props) {
  return (
    <section className="drawer" aria-label={label} data-brief={isBrief}>
      <header>
        {heading}
        <span className="spacer" />
        {tools}
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {banner}
      <div className="drawer-body">{children}</div>
    </section>
  );
}
