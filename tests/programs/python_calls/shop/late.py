def parse() -> None:
    """`re` has called a function of this name by the time that this is imported."""


parse()
