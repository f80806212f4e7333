import type { TrafficRow } from "./protocol";

export interface TrafficFilter {
  words: string;
  /** Empty for all. */
  server: string;
  onlyFailures: boolean;
}

export type TrafficPart = "message" | "answer";

/** Only a row that is open carries its messages, as all of them would be megabytes at each change. */
export type ShownTraffic = Omit<TrafficRow, TrafficPart> & Partial<Pick<TrafficRow, TrafficPart>>;

export interface TrafficPages {
  traffic: {
    /** `rows` are the newest of those that the filter leaves, which are `matching` of `total`. */
    data: { rows: ShownTraffic[]; matching: number; total: number; servers: string[]; filter: TrafficFilter };
    actions: {
      filter(filter: TrafficFilter): void;
      toggle(row: number): void;
      copy(which: { row: number; part: TrafficPart }): void;
      copyShown(): void;
      clear(): void;
    };
  };
}

export const OUTCOMES: Record<TrafficRow["outcome"], { words: string; icon: string; failed?: true }> = {
  ok: { words: "answered", icon: "pass-filled" },
  waiting: { words: "waiting", icon: "ellipsis" },
  notification: { words: "notification", icon: "bell" },
  cancelled: { words: "cancelled", icon: "circle-slash" },
  toolError: { words: "tool error", icon: "error", failed: true },
  error: { words: "error", icon: "error", failed: true },
  unanswered: { words: "no answer", icon: "warning", failed: true },
};
