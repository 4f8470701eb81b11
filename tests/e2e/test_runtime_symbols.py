"""What the runtime brings into a program, held against lists. Adding to one is a decision, not a side effect."""

import re
import subprocess

import pytest

DATA = {
    "environ",
    "__environ",
    "_r_debug",
    "_cgo_topofstack",
    "__libc_stack_end",
    "__rseq_offset",
    "stdin",
    "stdout",
    "_GLOBAL_OFFSET_TABLE_",
}
OWN_COPIES = {"memcpy", "memmove", "memset", "memcmp", "strlen"}
SIGNAL_SAFE = {"_dl_find_object", "__errno_location", "getauxval", "pthread_self"}
AT_START_OR_IN_WRAPPERS = {
    *("dlsym", "dlvsym", "dlopen", "dlerror", "__register_atfork", "__cxa_finalize"),
    *("pthread_attr_init", "pthread_attr_destroy", "pthread_attr_getstacksize"),
    *("pthread_key_create", "pthread_setspecific", "pthread_setcancelstate"),
}
OWN_EXPORTS = {
    *("_causal_point", "_causal_allocation", "__gmon_start__"),
    *("_coz_get_counter", "_coz_add_delays", "_coz_pre_block", "_coz_post_block"),
}
ONLY_LOOK_ALIKE = {"exit", "_IO_getline", "pthread_spin_init"}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(path, *options):
    return {line.split()[-1].split("@")[0] for line in output_of("nm", *options, path).splitlines()}


@pytest.fixture(scope="module")
def runtime(causal_path):
    return causal_path.parents[1] / "lib" / "causal" / "libcausal.so"


@pytest.mark.parametrize("name", ["libcausal.so", "libcausal-alloc.so"])
def test_needs_only_libc(runtime, name):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "-d", runtime.with_name(name)))
    assert [library for library in needed if not library.startswith("ld-linux")] == ["libc.so.6"]


def test_imports(runtime):
    imports = {name for name in symbols(runtime, "-D", "--undefined-only") if not name.startswith("_ITM_")}
    assert imports <= DATA | SIGNAL_SAFE | AT_START_OR_IN_WRAPPERS


def test_exports_only_its_interface_and_what_a_wrapped_library_has(runtime):
    libc = re.search(r"libc\.so\.6 => (\S+)", output_of("ldd", runtime)).group(1)
    exports = symbols(runtime, "-D", "--defined-only") - symbols(libc, "-D", "--defined-only")
    assert {name for name in exports if not name.startswith(("GOMP_", "io_uring_", "__io_uring_"))} == OWN_EXPORTS
    assert not OWN_COPIES & symbols(runtime, "-D", "--defined-only")


def test_every_sibling_of_a_wrapped_call_is_wrapped(runtime):
    """A sibling is another name for the same code in libc, or what headers turn a call into."""

    def stem(name):
        return re.sub(r"^(_IO_|_+(isoc\d\d_)?)|_chk$|_2$|64|_unlocked|_time$", "", name)

    libc = re.search(r"libc\.so\.6 => (\S+)", output_of("ldd", runtime)).group(1)
    current = re.findall(r"^(\w+) [TWi] (\w+)@@GLIBC_\d", output_of("nm", "-D", "--defined-only", libc), re.MULTILINE)
    wrapped = symbols(runtime, "-D", "--defined-only")
    addresses = {address for address, name in current if name in wrapped}
    stems = {stem(name) for name in wrapped}
    siblings = {name for address, name in current if address in addresses or stem(name) in stems}
    assert {"__ppoll_chk", "__poll", "fread_unlocked"} <= siblings
    assert siblings - wrapped <= ONLY_LOOK_ALIKE


def test_signal_handler_reaches_only_safe_functions(runtime):
    """Follows every direct call and jump in the machine code, from the handlers and what they hand on to."""
    callees = {}
    for block in output_of("objdump", "-d", "--no-show-raw-insn", runtime).split("\n\n"):
        if head := re.match(r"[0-9a-f]+ <(.*)>:", block):
            callees[head.group(1)] = set(re.findall(r"\t(?:call|j\w+|bl?) .*<([^+>]+)", block))
    reached = {name for name in callees if re.search(r"on_sig(nal|sys)|take_\w+_tick|on_stopped_call", name)}
    assert len(reached) >= 6
    while more := set().union(*(callees.get(name, ()) for name in reached if "@" not in name)) - reached:
        reached |= more
    outside = {name.split("@")[0] for name in reached if "@" in name}
    assert "_dl_find_object" in outside
    assert outside <= SIGNAL_SAFE
