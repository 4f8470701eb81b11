"""Fixtures that build small programs and run the command on them."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from command import PROGRAMS, ROOT, Causal

COMPILERS = {".c": ["cc", "-std=gnu17"], ".cpp": ["c++", "-std=c++20"]}


@pytest.fixture(scope="session")
def causal_path():
    """The command under test: $CAUSAL, or the release build's."""
    return Path(os.environ.get("CAUSAL", ROOT / "build" / "release" / "bin" / "causal")).resolve()


@pytest.fixture
def causal(causal_path, tmp_path):
    return Causal(causal_path, tmp_path)


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build("name.c", *flags) compiles tests/programs/name.c once, with the flags of its `// flags:` line too."""
    built = {}

    def compile_program(name, *flags, output=None):
        key = (name, flags, output)
        if key not in built:
            source = PROGRAMS / name
            binary = tmp_path_factory.mktemp("program") / (output or source.stem)
            own_flags = " ".join(re.findall(r"^// flags:(.*)", source.read_text(), re.MULTILINE)).split()
            includes = [f"-I{ROOT / 'libcausal' / 'include'}", f"-I{PROGRAMS}"]
            compiler = [*COMPILERS[source.suffix], "-O2", "-g", "-pthread", *includes]
            subprocess.run([*compiler, source, *own_flags, *flags, "-o", binary], check=True)
            built[key] = binary
        return built[key]

    return compile_program


@pytest.fixture(scope="session")
def line_of():
    """line_of("name.c", "text") is `name.c:LINE` for the first line that holds the text."""

    def find(name, text):
        lines = enumerate((PROGRAMS / name).read_text().splitlines(), 1)
        return f"{Path(name).name}:{next(number for number, line in lines if text in line)}"

    return find
