// Fills one folder with a Python environment, using uv or else pip.
import { execFile } from "node:child_process";
import { readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { explainPip, explainUv, explainUvVenv, explainVenv, InstallFailure, noPython } from "./failures";

const PYTHON_NAMES = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const DESCRIBE_PYTHON = `import platform, sys
if sys.version_info < (3, 11): sys.exit("This Python is older than 3.11.")
print("Python %d.%d on" % sys.version_info[:2], platform.system(), platform.machine())`;

/** The backend as the extension carries it. */
export interface Bundle {
  wheel: string;
  requirements: string;
}

export interface InstallProgress {
  signal: AbortSignal;
  report(step: string): void;
  log(text: string): void;
}

interface Outcome {
  ok: boolean;
  output: string;
}

export function pythonIn(folder: string): string {
  return join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

export class Installer {
  private readonly python: string;

  constructor(
    private readonly bundle: Bundle,
    private readonly folder: string,
    private readonly progress: InstallProgress,
  ) {
    this.python = pythonIn(folder);
  }

  async install(): Promise<void> {
    const failures: InstallFailure[] = [];

    const uv = await which("uv", { nothrow: true });
    if (uv) {
      const failure = await this.installWithUv(uv);
      if (!failure) return;
      if (failure.kind === "diskFull") throw failure;
      failures.push(failure);
    }

    // pip may be configured for a mirror or a proxy that uv does not know, so it is tried when uv fails.
    for await (const python of this.suitablePythons()) {
      const failure = await this.installWithPip(python);
      if (!failure) return;
      const anotherPythonMayWork = failure.kind === "noWheel" || failure.kind === "noVenv";
      if (!anotherPythonMayWork) throw failure;
      failures.push(failure);
    }
    throw failures.find((failure) => failure.kind === "noWheel") ?? failures[0] ?? noPython();
  }

  private async installWithUv(uv: string): Promise<InstallFailure | undefined> {
    const made = await this.makeEnvironment(uv, "venv", "--no-project", "--python", ">=3.11");
    if (!made.ok) return explainUvVenv(made.output, this.folder);
    // Windows cannot delete an old environment's library while a hard link to it is loaded from a new one.
    const copying = process.platform === "win32" ? ["--link-mode", "copy"] : [];
    const options = ["--compile-bytecode", "--python", this.python, ...copying];
    const installed = await this.installPackages(uv, "pip", "install", ...options);
    return installed.ok ? undefined : explainUv(installed.output, this.folder, await this.describeTarget());
  }

  private async installWithPip(python: string): Promise<InstallFailure | undefined> {
    const made = await this.makeEnvironment(python, "-I", "-m", "venv");
    if (!made.ok) return explainVenv(made.output, this.folder, python);
    const logFile = join(this.folder, "pip.log");
    const options = ["--no-input", "--disable-pip-version-check", "--log", logFile];
    const installed = await this.installPackages(this.python, "-I", "-m", "pip", "install", ...options);
    const pipLog = installed.ok ? "" : await readFile(logFile, "utf8").catch(() => "");
    await rm(logFile, { force: true });
    return installed.ok ? undefined : explainPip(installed.output, pipLog, this.folder, await this.describeTarget());
  }

  private async makeEnvironment(program: string, ...words: string[]): Promise<Outcome> {
    this.progress.report("Making a Python environment…");
    await rm(this.folder, { recursive: true, force: true });
    return this.run(program, ...words, this.folder);
  }

  /** Takes only wheels. A build from source needs compilers, and runs build tools that no hash covers. */
  private async installPackages(program: string, ...words: string[]): Promise<Outcome> {
    this.progress.report("Installing packages…");
    const { requirements, wheel } = this.bundle;
    const locked = await this.run(program, ...words, "--only-binary", ":all:", "--require-hashes", "-r", requirements);
    return locked.ok ? this.run(program, ...words, "--no-deps", "--no-index", wheel) : locked;
  }

  private async *suitablePythons(): AsyncGenerator<string> {
    for (const name of PYTHON_NAMES) {
      const python = await which(name, { nothrow: true });
      if (python && (await this.run(python, "-I", "-c", DESCRIBE_PYTHON)).ok) yield python;
    }
  }

  /** What the packages have to fit, such as "Python 3.13 on Darwin x86_64". */
  private async describeTarget(): Promise<string> {
    const { ok, output } = await this.run(this.python, "-I", "-c", DESCRIBE_PYTHON);
    return ok ? output.trim() : "this machine";
  }

  /** Runs outside the workspace, whose files could otherwise configure the installer. */
  private async run(program: string, ...words: string[]): Promise<Outcome> {
    const { signal } = this.progress;
    this.progress.log([program, ...words].join(" "));
    try {
      const options = { cwd: dirname(this.folder), signal, windowsHide: true, maxBuffer: Infinity };
      return { ok: true, output: (await promisify(execFile)(program, words, options)).stdout };
    } catch (error) {
      signal.throwIfAborted();
      // The error's message holds stderr. venv explains a missing ensurepip on stdout.
      const { stdout = "", message } = error as Error & { stdout?: string };
      const output = `${stdout}\n${message}`;
      this.progress.log(output);
      return { ok: false, output };
    }
  }
}
