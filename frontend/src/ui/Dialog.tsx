import type { ReactNode } from "react";
import { Refusal } from "./Notice";
import "./Dialog.css";

interface Props {
  title: string;
  action: string;
  /** Given the text of a field by its name. */
  onSubmit: (field: (name: string) => string) => void;
  onClose: () => void;
  error?: Error | null;
  isPending?: boolean;
  children: ReactNode;
}

const show = (dialog: HTMLDialogElement | null) => dialog?.showModal();

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, action, onSubmit, onClose, error, isPending, children }: Props) {
  return (
    <dialog ref={show} className="dialog" aria-label={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const data = new FormData(event.currentTarget);
          onSubmit((name) => (data.get(name) as string | null)?.trim() ?? "");
        }}
      >
        <h2>{title}</h2>
        {children}
        <Refusal error={error ?? null} />
        <footer className="line loose">
          <span className="spacer" />
          <button
            type="button"
            className="button"
            onClick={(event) => event.currentTarget.closest("dialog")?.close()}
          >
            Cancel
          </button>
          <button className="button primary" disabled={isPending}>
            {action}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
