import { useState, type ReactNode } from "react";
import { useChange } from "../api/useApi";
import { Dialog } from "./Dialog";

interface FormProps {
  /** On the button that opens the form. */
  label: string;
  title: string;
  action?: string;
  small?: boolean;
  /** Given the text of a field by its name. What it throws is shown in the form. */
  send: (field: (name: string) => string) => Promise<unknown>;
  children: ReactNode;
}

/** A button that opens a form, which changes something on the server. */
export function FormButton({ label, title, action = label, small, send, children }: FormProps) {
  const [isOpen, setOpen] = useState(false);
  const { mutate, reset, error, isPending } = useChange(send);
  function close() {
    setOpen(false);
    reset();
  }
  return (
    <>
      <button className={small ? "button small" : "button"} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && (
        <Dialog
          {...{ title, action, error, isPending }}
          onClose={close}
          onSubmit={(field) => mutate(field, { onSuccess: close })}
        >
          {children}
        </Dialog>
      )}
    </>
  );
}

/** A button that makes a small change at once. */
export function ActionButton({ label, send }: { label: string; send: () => Promise<unknown> }) {
  const { mutate, error, isPending } = useChange(send);
  return (
    <>
      <button className="button small" disabled={isPending} onClick={() => mutate()}>
        {label}
      </button>
      {error && (
        <span className="problem" role="alert">
          {error.message}
        </span>
      )}
    </>
  );
}
