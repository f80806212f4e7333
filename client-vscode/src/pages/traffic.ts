import * as vscode from "vscode";
import type { Backend } from "../backend/backend";
import { keepFollowing } from "../backend/following";
import type { TrafficRow } from "../common/protocol";
import { OUTCOMES, type TrafficFilter } from "../common/trafficPage";
import { counted, duration, joined } from "../common/wording";
import { reportFailure } from "../ui/messages";
import { Page } from "./page";

const SHOWN_ROWS = 300;
const KEPT_ROWS = 5_000;
const KEPT_CHARACTERS = 30_000_000;
const COPIED_MS = 3_000;

const sizeOf = (row: TrafficRow) => row.message.length + (row.answer?.length ?? 0);

/** The one page that shows the messages of all servers. */
export class TrafficPage {
  private page: Page<"traffic"> | undefined;
  private filter: TrafficFilter = { words: "", server: "", onlyFailures: false };
  private readonly rows = new Map<number, TrafficRow>();
  private readonly open = new Set<number>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly backend: Backend,
  ) {
    backend.onNotification("saarthi/didSeeTraffic", ({ rows }) => this.add(rows));
  }

  show(server = ""): void {
    this.filter = this.page ? { ...this.filter, server } : { words: "", server, onlyFailures: false };
    if (this.page) this.page.reveal();
    else this.page = this.createPage();
    this.draw();
  }

  private createPage(): Page<"traffic"> {
    const page = new Page(this.context, {
      kind: "traffic",
      title: "MCP Traffic",
      data: { rows: [], matching: 0, total: 0, servers: [], filter: this.filter },
      actions: {
        filter: (filter) => {
          this.filter = filter;
          this.draw();
        },
        toggle: (row) => {
          if (!this.open.delete(row)) this.open.add(row);
          this.draw();
        },
        copy: ({ row, part }) => copy(this.rows.get(row)?.[part] ?? "", "the message"),
        copyShown: () => copy(this.matching().map(asText).join("\n\n"), counted(this.matching().length, "row")),
        clear: async () => {
          await this.backend.request("saarthi/clearTraffic", {});
          this.forget((row) => row.outcome !== "waiting");
        },
      },
    });
    void page.closed.then(() => {
      this.page = undefined;
      this.forget(() => true);
    });
    keepFollowing(
      this.backend,
      page.closed,
      (cancellation) => {
        // A new backend numbers its rows from the start.
        this.forget(() => true);
        return this.backend.request("saarthi/followTraffic", {}, { cancellation });
      },
      reportFailure,
    );
    return page;
  }

  private add(rows: TrafficRow[]): void {
    if (!this.page) return;
    for (const row of rows) this.rows.set(row.number, row);
    let room = [...this.rows.values()].reduce((left, row) => left - sizeOf(row), KEPT_CHARACTERS);
    this.forget((row) => {
      if (room >= 0 && this.rows.size <= KEPT_ROWS) return false;
      room += sizeOf(row);
      return true;
    });
  }

  private forget(isUnwanted: (row: TrafficRow) => boolean): void {
    for (const row of this.rows.values()) {
      if (!isUnwanted(row)) continue;
      this.rows.delete(row.number);
      this.open.delete(row.number);
    }
    this.draw();
  }

  /** Oldest first. */
  private matching(): TrafficRow[] {
    const { words, server, onlyFailures } = this.filter;
    const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWords = (text: string) => wanted.every((word) => text.includes(word));
    return [...this.rows.values()]
      .filter((row) => (!server || row.server === server) && (!onlyFailures || OUTCOMES[row.outcome].failed))
      .filter((row) => !wanted.length || hasWords(asText(row).toLowerCase()))
      .sort((one, other) => one.number - other.number);
  }

  private draw(): void {
    const matching = this.matching();
    const servers = new Set([...this.rows.values(), this.filter].map((each) => each.server).filter(Boolean));
    this.page?.update({
      rows: matching
        .slice(-SHOWN_ROWS)
        .reverse()
        .map((row) => (this.open.has(row.number) ? row : { ...row, message: undefined, answer: undefined })),
      matching: matching.length,
      total: this.rows.size,
      servers: [...servers].sort(),
      filter: this.filter,
    });
  }
}

function asText(row: TrafficRow): string {
  const facts = joined([
    row.time,
    `${row.direction === "sent" ? "to" : "from"} ${row.server}`,
    row.method,
    row.subject,
    OUTCOMES[row.outcome].words,
    row.seconds !== undefined && duration(row.seconds),
  ]);
  return joined([`# ${facts}`, row.message, row.answer, row.fault], "\n");
}

async function copy(text: string, what: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage(`Copied ${what}, with secrets masked.`, COPIED_MS);
}
