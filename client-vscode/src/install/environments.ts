// The private Python environment, made from the wheel and the locked requirements that the extension carries.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import which from "which";

const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const VERSION_CHECK = "import sys; sys.exit(sys.version_info < (3, 11))";
const LOCK_POLL_MS = 500;

export interface SetUpWatcher {
  signal: AbortSignal;
  report(step: string): void;
  log(text: string): void;
}

export class Environment {
  readonly python: string;
  private readonly marker: string;

  private constructor(
    private readonly storage: string,
    private readonly folder: string,
    private readonly wheel: string,
    private readonly requirements: string,
  ) {
    this.python = join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    this.marker = join(folder, "ready");
  }

  /** Named by what goes into it, so an update never changes an environment that another window is running. */
  static async locate(bundled: string, storage: string): Promise<Environment> {
    const wheelName = (await readdir(bundled)).find((name) => name.endsWith(".whl"));
    if (!wheelName) throw new Error("The extension was packaged without its backend. Install the .vsix again.");
    const [wheel, requirements] = [join(bundled, wheelName), join(bundled, "runtime.txt")];
    const hash = createHash("sha256")
      .update(await readFile(wheel))
      .update(await readFile(requirements));
    return new Environment(storage, join(storage, `python-${hash.digest("hex").slice(0, 12)}`), wheel, requirements);
  }

  /** The interpreter is a link, which dangles once the Python that it was made from is uninstalled. */
  get ready(): boolean {
    return existsSync(this.marker) && existsSync(this.python);
  }

  async invalidate(): Promise<void> {
    await rm(this.marker, { force: true });
  }

  async setUp(watcher: SetUpWatcher): Promise<void> {
    await mkdir(this.storage, { recursive: true });
    const unlock = await this.lock(watcher);
    try {
      if (this.ready) return;
      await this.install(watcher);
      await writeFile(this.marker, "");
    } finally {
      await unlock().catch(() => undefined);
    }
  }

  private async lock(watcher: SetUpWatcher): Promise<() => Promise<void>> {
    for (;;) {
      try {
        return await lock(this.folder, { realpath: false, onCompromised: (error) => watcher.log(error.message) });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
        watcher.report("Waiting for another window…");
        await delay(LOCK_POLL_MS, undefined, { signal: watcher.signal });
      }
    }
  }

  private async install(watcher: SetUpWatcher): Promise<void> {
    const uv = await findOnPath("uv");
    // pip may be configured for a mirror or a proxy that uv does not know, so it is tried when uv fails.
    if (uv && (await this.installWithUv(uv, watcher))) return;
    const python = await this.findPython(watcher);
    if (!python) {
      const problem = uv ? "uv could not set up the backend, and no" : "No";
      throw new Error(
        `${problem} Python 3.11 or newer was found on PATH. Install Python${uv ? "" : " or uv"}, then try again.`,
      );
    }
    await this.clear(watcher);
    if (!(await this.run(watcher, python, "-I", "-m", "venv", this.folder))) {
      throw new Error(
        `${python} cannot make a virtual environment. Install uv or, on Debian and Ubuntu, python3-venv. Then try again.`,
      );
    }
    const pip = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
    if (!(await this.installPackages(watcher, this.python, pip))) {
      throw new Error(
        "The backend's packages could not be installed. Check your network connection and proxy, then try again.",
      );
    }
  }

  private async installWithUv(uv: string, watcher: SetUpWatcher): Promise<boolean> {
    await this.clear(watcher);
    return (
      (await this.run(watcher, uv, "venv", "--no-project", "--python", ">=3.11", this.folder)) &&
      this.installPackages(watcher, uv, ["pip", "install", "--compile-bytecode", "--python", this.python])
    );
  }

  private async clear(watcher: SetUpWatcher): Promise<void> {
    watcher.report("Making a Python environment…");
    await rm(this.folder, { recursive: true, force: true });
  }

  private async installPackages(watcher: SetUpWatcher, program: string, install: string[]): Promise<boolean> {
    watcher.report("Installing packages…");
    return (
      (await this.run(watcher, program, ...install, "--require-hashes", "-r", this.requirements)) &&
      this.run(watcher, program, ...install, "--no-deps", "--no-index", this.wheel)
    );
  }

  private async findPython(watcher: SetUpWatcher): Promise<string | undefined> {
    for (const name of PYTHON_NAMES) {
      const python = await findOnPath(name);
      if (python && (await this.run(watcher, python, "-I", "-c", VERSION_CHECK))) return python;
    }
    return undefined;
  }

  /** Runs outside the workspace, whose files could otherwise configure the installer. */
  private async run(watcher: SetUpWatcher, program: string, ...words: string[]): Promise<boolean> {
    watcher.log([program, ...words].join(" "));
    try {
      const options = { cwd: this.storage, signal: watcher.signal, windowsHide: true, maxBuffer: Infinity };
      await promisify(execFile)(program, words, options);
      return true;
    } catch (error) {
      watcher.signal.throwIfAborted();
      watcher.log(String(error));
      return false;
    }
  }
}

function findOnPath(name: string): Promise<string | null> {
  return which(name, { nothrow: true });
}
