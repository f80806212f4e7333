import type { Server } from "./protocol";

export const STATE_NAMES: Record<Server["state"], string> = {
  disabled: "disabled",
  invalid: "invalid",
  needsSecret: "needs a secret",
  untrusted: "not trusted",
  idle: "idle",
  starting: "starting",
  ready: "ready",
  needsSignIn: "needs sign-in",
  retrying: "retrying",
  failed: "failed",
};

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function tokenCost(tokens: number): string {
  return `~${new Intl.NumberFormat("en", { notation: "compact" }).format(tokens).toLowerCase()} tokens`;
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

/** Leaves out today's date. */
export function moment(isoTime: string): string {
  const time = new Date(isoTime);
  return time.toDateString() === new Date().toDateString() ? time.toLocaleTimeString() : time.toLocaleString();
}

export function expiry(expiresAt: number | undefined): string {
  if (expiresAt === undefined) return "";
  const end = new Date(expiresAt * 1000);
  return `${end < new Date() ? "expired" : "expires"} ${end.toLocaleString()}`;
}

export function oneLine(text: string, maxLength = 200): string {
  // Cut first, as the text may be megabytes long.
  const line = text
    .slice(0, 10 * maxLength)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > maxLength ? `${line.slice(0, maxLength)}…` : line;
}

export function joined(parts: (string | false | undefined)[], separator = " · "): string {
  return parts.filter(Boolean).join(separator);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
