// The part of the page contract that is about reaching a server.
import type { Extra, SignInCheck, TestReport } from "./protocol";

export interface SignInRequest {
  scopes: string[];
  without: Extra["name"][];
  /** Absent: the entry's client stays as it is. An empty id removes it. */
  client?: { id: string; secret: string };
}

export type TestPageStep =
  "signIn" | "trustServer" | "setSecret" | "restartServer" | "showLog" | "showTools" | "goToEntry";

export interface ConnectionPages {
  test: {
    data: { server: string; testing: boolean; report?: TestReport };
    actions: {
      retry(): void;
      takeStep(step: TestPageStep): void;
      goToHidden(): void;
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
      search(): void;
    };
  };
}
