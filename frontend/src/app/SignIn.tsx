import { useState } from "react";
import { hasStatus } from "../api/client";

interface Props {
  onSubmit: (token: string) => void;
  isPending: boolean;
  error: Error | null;
}

export function SignIn({ onSubmit, isPending, error }: Props) {
  const [token, setToken] = useState("");
  return (
    <main className="sign-in">
      <form
        aria-label="Sign in"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(token.trim());
        }}
      >
        <img src="weft.svg" alt="" width={40} height={40} />
        <h1>Sign in to Weft</h1>
        <p className="muted">
          Use a token that an admin has made for you. The first admin’s is in the file{" "}
          <code>admin.token</code> in weftd’s state directory.
        </p>
        <label htmlFor="token">Token</label>
        <input
          id="token"
          type="password"
          autoComplete="current-password"
          autoFocus
          required
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
        {error && (
          <p className="problem" role="alert">
            {hasStatus(error, 401) ? "That token was not accepted." : error.message}
          </p>
        )}
        <button className="button primary" disabled={isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
