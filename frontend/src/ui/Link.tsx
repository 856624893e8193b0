import type { AnchorHTMLAttributes, MouseEvent } from "react";
import { addressOf, navigate, useView } from "../app/useView";
import type { View } from "../domain/view";

interface Props extends AnchorHTMLAttributes<HTMLAnchorElement> {
  to: Partial<View>;
}

/** A real link to another view, which opens in place without loading the page again. */
export function Link({ to, ...attributes }: Props) {
  // The address carries parts of the present view.
  useView();
  function open(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  }
  return <a {...attributes} href={addressOf(to)} onClick={open} />;
}
