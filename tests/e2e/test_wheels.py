"""Every dependency installs without a compiler on each platform and Python, unless its makers have no wheel for it."""

import subprocess
import tomllib
from datetime import timedelta
from functools import cache
from itertools import product
from typing import NamedTuple

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from devtools.environment import REQUIREMENTS, ROOT, VENV, program

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")


class Platform(NamedTuple):
    system: str
    machine: str
    wheel_tags: tuple[str, ...]


def linux(machine):
    """With glibc 2.28, the oldest that VS Code runs on."""
    versions = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 29))]
    return Platform("linux", machine, tuple(f"manylinux{version}_{machine}" for version in versions))


def alpine(machine):
    return Platform("linux", machine, tuple(f"musllinux_1_{minor}_{machine}" for minor in (1, 2)))


def mac(machine, version=13):
    return Platform("darwin", machine, tuple(tags.mac_platforms((version, 0), machine)))


# By uv's names for them.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": linux("x86_64"),
    "aarch64-unknown-linux-gnu": linux("aarch64"),
    "x86_64-unknown-linux-musl": alpine("x86_64"),
    "aarch64-unknown-linux-musl": alpine("aarch64"),
    "x86_64-pc-windows-msvc": Platform("win32", "AMD64", ("win_amd64",)),
    "aarch64-pc-windows-msvc": Platform("win32", "ARM64", ("win_arm64",)),
    "x86_64-apple-darwin": mac("x86_64"),
    "aarch64-apple-darwin": mac("arm64"),
}
# No release of these packages has a wheel there. Only the tools need them.
GAPS = {("pyyaml", "aarch64-pc-windows-msvc", "3.11")}


def uv_compile(*arguments, requirement=None):
    command = [program(VENV, "uv"), "pip", "compile", "--quiet", "--no-header", *arguments]
    return subprocess.run(command, input=requirement, cwd=ROOT, capture_output=True, encoding="utf-8")


def resolve(*arguments):
    """The packages for all platforms, each with its marker and with the wheels that the index has for it."""
    done = uv_compile("--universal", f"--python-version={PYTHONS[0]}", "--format=pylock.toml", *arguments)
    assert done.returncode == 0, done.stderr
    return tomllib.loads(done.stdout)["packages"]


@cache
def locked(name):
    """Without the wheels whose hash is not in the lock, which an installer would refuse."""
    lock = REQUIREMENTS / f"{name}.txt"
    packages, text = resolve("--no-deps", lock), lock.read_text()
    for package in packages:
        package["wheels"] = [each for each in package.get("wheels", ()) if each["hashes"]["sha256"] in text]
    return packages


def needed_on(packages, platform, python):
    system, machine, _ = PLATFORMS[platform]
    environment = {
        "os_name": "nt" if system == "win32" else "posix",
        "sys_platform": system,
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    return [each for each in packages if "marker" not in each or Marker(each["marker"]).evaluate(environment)]


@cache
def usable_tags(wheel_tags, python):
    version = tuple(map(int, python.split(".")))
    interpreter = "cp" + python.replace(".", "")
    return {
        *tags.cpython_tags(version, [interpreter], wheel_tags),
        *tags.compatible_tags(version, interpreter, wheel_tags),
    }


def without_wheel(packages, platforms=PLATFORMS):
    missing = set()
    for platform, python in product(platforms, PYTHONS):
        usable = usable_tags(platforms[platform].wheel_tags, python)
        for package in needed_on(packages, platform, python):
            file_names = (each["url"].rpartition("/")[2] for each in package.get("wheels", ()))
            if not any(parse_wheel_filename(name)[3] & usable for name in file_names):
                missing.add((package["name"], platform, python))
    return missing


def has_any_wheel(requirement, platform, python):
    target = (f"--python-platform={platform}", f"--python-version={python}")
    done = uv_compile("-", "--no-deps", "--only-binary=:all:", *target, requirement=requirement)
    # An index that is out of reach must not pass for one that has no wheel.
    assert done.returncode == 0 or "no usable wheels" in done.stderr, done.stderr
    return done.returncode == 0


def test_the_locked_packages_have_wheels():
    assert without_wheel(locked("runtime")) == set()


@pytest.mark.parametrize("name", ["development", "git-server", "peers"])
def test_the_locked_tools_have_wheels(name):
    # The tests do not run on Alpine, for which Playwright has no wheel.
    platforms = {name: each for name, each in PLATFORMS.items() if not name.endswith("musl")}
    assert without_wheel(locked(name), platforms) - GAPS == set()


def test_the_semantic_extra_has_wheels_where_the_manual_says():
    supported = {
        (platform, python)
        for platform, python in product(PLATFORMS, ("3.11", "3.12", "3.13", "3.14"))
        if not platform.endswith("musl")
    } - {("x86_64-apple-darwin", "3.14"), ("aarch64-pc-windows-msvc", "3.11")}
    missing = without_wheel(locked("semantic"), {**PLATFORMS, "aarch64-apple-darwin": mac("arm64", 14)})
    assert {(platform, python) for _, platform, python in missing} & supported == set()


def test_the_semantic_extra_changes_no_package_of_the_runtime():
    runtime, semantic = ({(each["name"], each["version"]) for each in locked(name)} for name in ("runtime", "semantic"))
    assert runtime < semantic


def test_an_install_without_the_lock_gets_wheels():
    # The index as it was a day after the lock's newest file appeared, so that no later release can fail this test.
    newest = max(wheel["upload-time"] for package in locked("runtime") for wheel in package["wheels"])
    assert without_wheel(resolve("pyproject.toml", f"--exclude-newer={newest.date() + timedelta(days=1)}")) == set()


@pytest.mark.parametrize(("package", "platform", "python"), sorted(GAPS))
def test_no_release_would_close_a_stated_gap(package, platform, python):
    assert not has_any_wheel(package, platform, python)


def test_only_intel_macs_are_held_to_an_older_cryptography():
    cryptography = [each for each in locked("runtime") if each["name"] == "cryptography"]
    versions = {platform: needed_on(cryptography, platform, PYTHONS[0])[0]["version"] for platform in PLATFORMS}
    older = versions.pop("x86_64-apple-darwin")
    assert older not in versions.values()
    assert not has_any_wheel(f"cryptography>{older}", "x86_64-apple-darwin", PYTHONS[0])


def test_a_missing_wheel_is_noticed(tmp_path):
    (tmp_path / "newer.txt").write_text("cryptography==51.0.1")
    missing = without_wheel(resolve("--no-deps", tmp_path / "newer.txt"))
    assert missing == {("cryptography", "x86_64-apple-darwin", python) for python in PYTHONS}
