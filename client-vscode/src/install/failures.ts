// Names the cause of a failed install from what the installer printed. A cause that it did not print is not guessed.
import { dirname } from "node:path";

type Kind = "noPython" | "noVenv" | "noWheel" | "notInIndex" | "network" | "diskFull" | "notWritable" | "unknown";

export class InstallFailure extends Error {
  constructor(
    readonly kind: Kind,
    message: string,
  ) {
    super(message);
  }
}

const DISK_FULL = /\b(ENOSPC|EDQUOT)\b|No space left on device|[Qq]uota exceeded|not enough space on the disk/;
const NOT_WRITABLE = /\b(EACCES|EPERM|EROFS|ENOTDIR)\b|[Pp]ermission denied|Read-only file system|Access is denied/;
const PIP_NETWORK =
  /connection error|ConnectionPool|Connection broken|timed out|ssl certificate|HTTP error \d|incomplete-download/i;
const UV_NETWORK =
  /error sending request|HTTP status|returned a 40[13]|401 Unauthorized|403 Forbidden|network timeout|error decoding response body/i;

export function noPython(): InstallFailure {
  return new InstallFailure(
    "noPython",
    "No Python 3.11 or newer was found on PATH. Install Python or uv, then try again.",
  );
}

/** For an error of Node's own file functions. Any other error is given back as it is. */
export function explainFileError(error: unknown, storage: string): unknown {
  const { code = "" } = error as NodeJS.ErrnoException;
  return diskFailure(String(code), storage) ?? error;
}

export function explainVenv(output: string, folder: string, python: string): InstallFailure {
  const disk = diskFailure(output, dirname(folder));
  if (disk) return disk;
  if (!/ensurepip is not\s+available|No module named '?(venv|ensurepip)/.test(output)) {
    return unknown(`${python} could not make a virtual environment`);
  }
  return new InstallFailure(
    "noVenv",
    `${python} lacks venv or pip. Install uv or, on Debian and Ubuntu, python3-venv. Then try again.`,
  );
}

/** All that uv downloads to make an environment is a Python. */
export function explainUvVenv(output: string, folder: string): InstallFailure {
  const failure = explainUv(output, folder, "this machine");
  if (failure.kind !== "network") return failure;
  return new InstallFailure(
    "noPython",
    "No Python 3.11 or newer was found, and uv could not download one. Install Python, then try again.",
  );
}

/** `target` says what the packages have to fit. */
export function explainUv(output: string, folder: string, target: string): InstallFailure {
  const disk = diskFailure(output, dirname(folder));
  if (disk) return disk;
  // uv wraps its sentences.
  const text = output.replace(/[\s│]+/g, " ");
  if (UV_NETWORK.test(text)) return network();
  if (/No interpreter found/.test(text)) return noPython();
  const withoutWheel = /([\w.-]+==[\w.]+)\S* has no (?:usable )?wheels/.exec(text)?.[1];
  if (withoutWheel) return noWheel(withoutWheel, target);
  const missing = /there is no version of (\S+)|(\S+) was not found in the package registry/.exec(text);
  return missing ? notInIndex(missing[1] ?? missing[2] ?? "a package") : unknown("uv could not set up the backend");
}

/** pip prints the same error for a missing wheel, a missing package and a missing network. Its log tells them apart. */
export function explainPip(output: string, log: string, folder: string, target: string): InstallFailure {
  const disk = diskFailure(output, dirname(folder));
  if (disk) return disk;
  const [, name, version] = /No matching distribution found for ([\w.-]+)==([\w.]+)/.exec(output) ?? [];
  if (!name || !version) {
    // A warning may be about a connection that worked at the next try.
    const withoutWarnings = output.replace(/^\s*WARNING: Retrying.*$/gm, "");
    return PIP_NETWORK.test(withoutWarnings) ? network() : unknown("pip could not install the backend's packages");
  }
  if (filesOfRelease(name, version).test(log)) return noWheel(`${name}==${version}`, target);
  const lines = normalized(log).split("\n");
  const fetchFailures = lines.filter(
    (line) => line.includes("could not fetch url") && line.includes(normalized(`/${name}/`)),
  );
  const indexAnswered = fetchFailures.every((line) => /404 client error|file:\/\//.test(line));
  return indexAnswered ? notInIndex(`${name}==${version}`) : network();
}

/** Matches the address of a wheel or a source archive of just that version: 1.0, and not 1.0.1. */
function filesOfRelease(name: string, version: string): RegExp {
  const anySpelling = name.replace(/[-_.]/g, "[-_.]");
  return new RegExp(`/${anySpelling}-${version.replaceAll(".", "\\.")}(-|\\.tar|\\.zip)`, "i");
}

/** A package's name is spelt with any of - _ . and in any case. */
function normalized(text: string): string {
  return text.toLowerCase().replace(/[_.]/g, "-");
}

function diskFailure(text: string, storage: string): InstallFailure | undefined {
  if (DISK_FULL.test(text)) {
    return new InstallFailure(
      "diskFull",
      `The disk is full. Free some space for ${storage} and for temporary files, then try again.`,
    );
  }
  // A firewall also answers "Permission denied".
  if (NOT_WRITABLE.test(text) && !PIP_NETWORK.test(text) && !UV_NETWORK.test(text)) {
    return new InstallFailure(
      "notWritable",
      `A file could not be written. Check that you may write to ${storage} and to the installer's cache, then try again.`,
    );
  }
  return undefined;
}

function noWheel(requirement: string, target: string): InstallFailure {
  return new InstallFailure(
    "noWheel",
    `The package ${requirement} has no prebuilt wheel for ${target}. Put another version of Python on PATH and try ` +
      'again, or build saarthi-mcp with pip yourself and name that Python in the setting "saarthi.python".',
  );
}

function notInIndex(requirement: string): InstallFailure {
  return new InstallFailure(
    "notInIndex",
    `The package index does not offer ${requirement}. Check which index pip or uv is set to use, then try again.`,
  );
}

function network(): InstallFailure {
  return new InstallFailure(
    "network",
    "The backend's packages could not be downloaded. Check your network connection, proxy and access to the package " +
      "index, then try again.",
  );
}

function unknown(whatFailed: string): InstallFailure {
  return new InstallFailure("unknown", `${whatFailed}. See the log for the cause, then try again.`);
}
