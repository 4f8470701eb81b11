is_profiled: bool

# As in causal.h.
PROGRESS: int
BEGIN: int
END: int
BEGIN_ID: int
END_ID: int

def visit(kind: int, name: str, id: int, /) -> None: ...
def ignore(*arguments: object) -> None: ...
