// The part of the page contract that is about reaching a server.
import type { SignInCheck, TestReport } from "./protocol";

export interface SignInRequest {
  scopes: string[];
  /** Absent: the entry's client stays as it is. An empty id removes it. */
  client?: { id: string; secret: string };
}

export interface ConnectionPages {
  test: {
    data: { server: string; testing: boolean; report?: TestReport };
    actions: {
      retry(): void;
      takeStep(command: "signIn" | "trustServer" | "showLog" | "showTools" | "goToEntry"): void;
    };
  };
  signIn: {
    /** `server` is absent when only an address is being checked. */
    data: { subject: string; server?: string; check: SignInCheck; waiting: boolean; link?: string };
    actions: {
      signIn(request: SignInRequest): void;
      finish(address: string): void;
      cancel(): void;
      copy(text: string): void;
    };
  };
}
