"""Every package that is imported is declared in pyproject.toml."""

import subprocess

from devtools.environment import ROOT, VENV, program


def deptry(*arguments):
    command = [program(VENV, "deptry"), "--no-ansi", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_the_source_imports_exactly_its_runtime_dependencies():
    done = deptry("server")
    assert done.returncode == 0, done.stderr


def test_the_tools_and_tests_import_only_declared_packages():
    done = deptry(
        ".",
        r"--exclude=\.|.*node_modules",
        "--non-dev-dependency-groups=dev",
        # Linters and plugins are declared without being imported.
        "--ignore=DEP002",
        # Two scripts import their neighbours, and fastmcp is declared in requirements/peers.in.
        "--per-rule-ignores=DEP001=behaviour|model_apis|fastmcp",
    )
    assert done.returncode == 0, done.stderr


def test_a_package_that_only_a_dependency_brings_is_noticed(tmp_path):
    (tmp_path / "sample.py").write_text("import h11")
    assert "'h11' imported but it is a transitive dependency" in deptry(tmp_path).stderr
