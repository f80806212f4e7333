import { posix } from "node:path";
import mime from "mime/lite";
import * as vscode from "vscode";

const SCHEME = "saarthi-mcp";

export interface FileContent {
  name: string;
  mimeType: string;
  bytes: Uint8Array;
}

export interface OpenFile {
  closed: Promise<void>;
  replace(bytes: Uint8Array): void;
}

export function textContent(name: string, mimeType: string, text: string): FileContent {
  return { name, mimeType, bytes: Buffer.from(text) };
}

/** A safe name with a suffix that fits the type, as the suffix decides which editor or language VS Code uses. */
function fileName({ name, mimeType }: FileContent): string {
  const plain =
    posix
      .basename(name)
      .replace(/[^\p{L}\p{N}._ -]+/gu, "_")
      .slice(-100)
      .replace(/^\.+/, "") || "resource";
  const suffix = mime.getExtension(mimeType);
  if (!suffix || mime.getType(plain) === mimeType) return plain;
  // Servers call any source file plain text, so its own suffix says more.
  if (suffix === "txt" && posix.extname(plain)) return plain;
  return `${plain}.${suffix}`;
}

/** False if the user backs out. */
export async function saveToFile(content: FileContent): Promise<boolean> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const target = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, fileName(content)),
  });
  if (target) await vscode.workspace.fs.writeFile(target, content.bytes);
  return target !== undefined;
}

/** Read-only documents in memory. Unlike a text content provider, a file system also serves images and audio. */
export class ReadOnlyFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly files = new Map<string, { bytes: Uint8Array; version: number; onClose: () => void }>();
  private opened = 0;

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isReadonly: true, isCaseSensitive: true }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => this.release(closed)),
    );
  }

  async open(content: FileContent): Promise<OpenFile> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${++this.opened}/${fileName(content)}` });
    const file = { bytes: content.bytes, version: 0, onClose: (): void => undefined };
    const closed = new Promise<void>((resolve) => (file.onClose = resolve));
    this.files.set(uri.toString(), file);
    await vscode.commands.executeCommand("vscode.open", uri, { preview: false });
    const replace = (bytes: Uint8Array) => {
      if (Buffer.compare(bytes, file.bytes) === 0) return;
      Object.assign(file, { bytes, version: file.version + 1 });
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    };
    return { closed, replace };
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    // VS Code reads a file again only if its time has moved on.
    const { bytes, version } = this.find(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: version, size: bytes.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.find(uri).bytes;
  }

  watch = () => vscode.Disposable.from();
  readDirectory = () => [];
  createDirectory = refuseWriting;
  writeFile = refuseWriting;
  delete = refuseWriting;
  rename = refuseWriting;

  private find(uri: vscode.Uri) {
    const file = this.files.get(uri.with({ query: "" }).toString());
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }

  private release(closed: readonly vscode.Tab[]): void {
    const uriOf = (tab: vscode.Tab) => (tab.input as { uri?: vscode.Uri } | undefined)?.uri?.toString() ?? "";
    const stillOpen = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map(uriOf));
    for (const uri of closed.map(uriOf).filter((each) => !stillOpen.includes(each))) {
      this.files.get(uri)?.onClose();
      this.files.delete(uri);
    }
  }
}

function refuseWriting(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
