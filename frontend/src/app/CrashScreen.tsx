import { Component, type ReactNode } from "react";
import { Notice } from "../ui/Notice";

interface State {
  error: Error | null;
}

/** Says what went wrong where React would leave a blank page. */
export class CrashScreen extends Component<{ children: ReactNode }, State> {
  override state: State = { error: null };

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Notice tone="error" title="The dashboard failed">
        <p>{this.state.error.message}</p>
        <p>
          <a href="./">Start again</a>
        </p>
      </Notice>
    );
  }
}
