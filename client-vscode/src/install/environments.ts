// The private Python environments in the extension's storage folder.
//
// Every install goes into a new folder, which counts only once its marker is written. So an install never touches what
// another window is running or installing, and one that was cut off is never used. Old folders are removed by
// `saarthi_mcp/environments.py`, which knows the same folder and marker names.
import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { explainFileError, InstallFailure } from "./failures";
import { type Bundle, Installer, type InstallProgress, pythonIn } from "./installer";

const FOLDER_NAME = /^python-[0-9a-f]{12}$/;
const MARKER = "installed";
// In an environment, it says that the extra is installed. Beside them, that the user wants it in later ones too.
const SEMANTIC_MARKER = "semantic";
const LOCK_POLL_MS = 500;
const COARSEST_FILE_TIME_MS = 2000;

export function hasExtra(environment: string): boolean {
  return existsSync(join(environment, SEMANTIC_MARKER));
}

export class Environments {
  private constructor(
    private readonly storage: string,
    private readonly bundle: Bundle,
    private readonly semanticBundle: Bundle,
    private readonly bundleDigest: string,
  ) {}

  static async open(bundled: string, storage: string): Promise<Environments> {
    const wheelName = (await readdir(bundled)).find((name) => name.endsWith(".whl"));
    if (!wheelName) throw new Error("The extension was packaged without its backend. Install the .vsix again.");
    const bundle = { wheel: join(bundled, wheelName), requirements: join(bundled, "runtime.txt") };
    const semanticBundle = { ...bundle, requirements: join(bundled, "semantic.txt") };
    const hash = createHash("sha256");
    for (const file of [bundle.wheel, bundle.requirements, semanticBundle.requirements])
      hash.update(await readFile(file));
    return new Environments(storage, bundle, semanticBundle, hash.digest("hex"));
  }

  /** The folder of the latest complete install of this version's backend. */
  async latest(): Promise<string | undefined> {
    const entries = await readdir(this.storage, { withFileTypes: true }).catch(() => []);
    let latest: { folder: string; time: number } | undefined;
    for (const entry of entries.filter((each) => each.isDirectory() && FOLDER_NAME.test(each.name))) {
      const folder = join(this.storage, entry.name);
      const time = await this.installTime(folder);
      if (time !== undefined && (!latest || time > latest.time)) latest = { folder, time };
    }
    return latest?.folder;
  }

  /** Gives a complete environment other than `unwanted`: a new one, or one that another window has just made. */
  install(progress: InstallProgress, unwanted?: string): Promise<string> {
    return this.inTurn(progress, async (latest) => {
      if (latest && latest !== unwanted) return latest;
      if (existsSync(join(this.storage, SEMANTIC_MARKER))) {
        try {
          return await this.installInNewFolder(this.semanticBundle, progress, latest);
        } catch (error) {
          // The backend matters more than its extra, and will itself say that the extra is missing.
          if (!(error instanceof InstallFailure)) throw error;
          progress.log(`Search by meaning is left out. ${error.message}`);
        }
      }
      return this.installInNewFolder(this.bundle, progress, latest);
    });
  }

  /** Gives an environment with the packages for search by meaning. Those of later versions get them too. */
  installSemanticExtra(progress: InstallProgress): Promise<string> {
    return this.inTurn(progress, async (latest) => {
      const folder =
        latest && hasExtra(latest) ? latest : await this.installInNewFolder(this.semanticBundle, progress, latest);
      await this.keepSemanticExtra(true);
      return folder;
    });
  }

  /** Whether the environments that are made from now on have the extra. */
  async keepSemanticExtra(keep: boolean): Promise<void> {
    const marker = join(this.storage, SEMANTIC_MARKER);
    await (keep ? writeFile(marker, "") : rm(marker, { force: true }));
  }

  private async inTurn(progress: InstallProgress, work: (latest?: string) => Promise<string>): Promise<string> {
    try {
      await mkdir(this.storage, { recursive: true });
      const unlock = await this.takeTurn(progress);
      try {
        return await work(await this.latest());
      } finally {
        await unlock().catch(() => undefined);
      }
    } catch (error) {
      throw explainFileError(error, this.storage);
    }
  }

  /** Undefined unless the folder holds a complete install of this version's backend. */
  private async installTime(folder: string): Promise<number | undefined> {
    const marker = join(folder, MARKER);
    try {
      if ((await readFile(marker, "utf8")) !== this.bundleDigest) return undefined;
      // The interpreter is a link, which dangles once the Python that it was made from is uninstalled.
      if (!existsSync(pythonIn(folder))) return undefined;
      return (await stat(marker)).mtimeMs;
    } catch {
      return undefined;
    }
  }

  /** The lock only saves a second download. Nothing breaks if it is lost, as happens when a laptop sleeps. */
  private async takeTurn(progress: InstallProgress): Promise<() => Promise<void>> {
    const options = { realpath: false, onCompromised: (error: Error) => progress.log(error.message) };
    for (;;) {
      try {
        return await lock(join(this.storage, "install"), options);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
        progress.report("Waiting for another window…");
        await delay(LOCK_POLL_MS, undefined, { signal: progress.signal });
      }
    }
  }

  private async installInNewFolder(bundle: Bundle, progress: InstallProgress, replaced?: string): Promise<string> {
    const folder = join(this.storage, `python-${randomBytes(6).toString("hex")}`);
    try {
      await new Installer(bundle, folder, progress).install();
      if (bundle === this.semanticBundle) await writeFile(join(folder, SEMANTIC_MARKER), "");
      await this.markInstalled(folder, replaced);
      return folder;
    } catch (error) {
      await rm(folder, { recursive: true, force: true }).catch(() => undefined);
      throw error;
    }
  }

  /** A reinstall has to count as the later one, even if the clock has been set back since the first. */
  private async markInstalled(folder: string, replaced?: string): Promise<void> {
    const marker = join(folder, MARKER);
    const replacedAt = replaced ? await this.installTime(replaced) : undefined;
    await writeFile(marker, this.bundleDigest);
    if (replacedAt === undefined || replacedAt < Date.now()) return;
    const later = new Date(replacedAt + COARSEST_FILE_TIME_MS);
    await utimes(marker, later, later);
  }
}
