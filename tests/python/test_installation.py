"""Each way of installing gives a working product, away from the checkout. ccache makes the builds short."""

import os
import subprocess
import sys
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def from_wheel(root, folder):
    call(sys.executable, "-m", "build", "--wheel", "--outdir", "built", root, cwd=folder)
    tools = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    call(sys.executable, "-m", "auditwheel", "repair", *folder.glob("built/*.whl"), env=tools, cwd=folder)
    (wheel,) = folder.glob("wheelhouse/*manylinux*.whl")
    assert any(name.startswith("causalprof.libs/libdw") for name in zipfile.ZipFile(wheel).namelist())
    return wheel


def from_sdist(root, folder):
    call(sys.executable, "-m", "build", "--sdist", "--outdir", "built", root, cwd=folder)
    return next(folder.glob("built/*.tar.gz"))


def from_git(root, _folder):
    if not (root / ".git").exists():
        pytest.skip("the sources are not in a Git repository")
    return f"git+{root.as_uri()}"


SOURCES = [from_wheel, from_sdist, from_git]


@pytest.fixture(scope="module")
def environments(root, tmp_path_factory):
    """For each source, a finished future. They are installed at once, since each mostly uses one core."""

    def install(source, folder):
        prefix = folder / "new environment"
        venv.create(prefix)
        call(
            sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", source(root, folder), cwd=folder
        )
        return prefix

    with ThreadPoolExecutor(len(SOURCES)) as pool:
        return {source: pool.submit(install, source, tmp_path_factory.mktemp("pip")) for source in SOURCES}


def assert_profiles(prefix, root):
    call("cc", "-O2", "-g", f"-I{prefix}/include", root / "tests/programs/counted_work.c", "-o", "work")
    call(prefix / "bin/causal", "run", "--function", "fixed_step", "--", "./work", 1000, 1000)
    assert '"visits":1000' in call(prefix / "bin/causal", "report", "--json")


@pytest.mark.parametrize("source", SOURCES)
def test_pip(source, root, environments):
    prefix = environments[source].result()
    assert_profiles(prefix, root)
    script = "import causalprof; print(causalprof.run(['./work', 100, 100]).point('unit').visits)"
    assert call(prefix / "bin/python", "-c", script) == "100\n"


@pytest.fixture(scope="module")
def installed(root, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", root / "build/release", "--prefix", prefix)
    return prefix


def test_cmake_install(installed, root):
    assert_profiles(installed, root)
    assert r"\-\-until\-settled" in (installed / "share/man/man1/causal.1").read_text()


def test_build_systems_find_the_header(installed):
    Path("a.c").write_text("#include <causal.h>\n#include <coz.h>\nint main(void) { COZ_PROGRESS; }\n")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(a C)\nfind_package(causal 0.1 REQUIRED)\n"
        "add_executable(a a.c)\ntarget_link_libraries(a causal::coz)\n"
    )
    call("cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={installed}", ".")
    call("cmake", "--build", ".")
    flags = call("pkg-config", "--cflags", "causal", env={"PKG_CONFIG_PATH": f"{installed}/share/pkgconfig"})
    assert Path(flags.strip().removeprefix("-I"), "causal.h").exists()


@pytest.mark.parametrize(
    ("typed", "offered"), [("re", "record report"), ("run --spe", "--speedup"), ("flame --view o", "offcpu")]
)
def test_completion(installed, typed, offered):
    script = f"""source {installed}/share/bash-completion/completions/causal
        COMP_WORDS=({installed}/bin/causal {typed}) COMP_CWORD={len(typed.split())}
        _causal; echo ${{COMPREPLY[*]}}"""
    assert call("bash", "-c", script).strip() == offered
