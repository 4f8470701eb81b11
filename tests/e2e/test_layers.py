"""The check of the layers finds each kind of fault."""

import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"
SOUND = {
    "low/CMakeLists.txt": "causal_layer()",
    "low/a.h": "namespace causal::low {",
    "middle/CMakeLists.txt": "causal_layer(USES low)",
    "high/CMakeLists.txt": "causal_layer(USES middle LINKS ZLIB::ZLIB)",
    "high/part/b.h": '#include "low/a.h"\nnamespace causal::high {',
}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, ""),
        ({"low/a.h": '#include "high/part/b.h"'}, "low/a.h includes high/part/b.h"),
        ({"low/CMakeLists.txt": "causal_layer(USES high)"}, "use each other"),
        ({"low/a.h": "namespace causal {"}, "namespace causal::low"),
    ],
)
def test_layers(tmp_path, change, fault):
    for name, text in (SOUND | change).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = subprocess.run([CHECK, tmp_path], capture_output=True, text=True, timeout=60)
    assert done.returncode == bool(fault)
    assert fault in done.stderr
