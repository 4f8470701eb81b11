"""From the extension's JSON to the types of `_types`."""

import json
import types
import typing
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, TypeVar

from ._types import Checkup, VerifiedChange

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Printed:
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Verification(_Printed, VerifiedChange):
    """What `verify` found. It prints as the command's output."""


@dataclass(frozen=True)
class Diagnosis(_Printed, Checkup):
    """What `doctor` found. It prints as the command's output."""


def parse(kind: type[Result], found: str, text: str | None = None) -> Result:
    return build(kind, json.loads(found) | {"text": text})


def build(kind: type[Result], values: dict[str, Any]) -> Result:
    """What is absent becomes None, or an empty tuple."""
    return kind(**{one.name: _convert(one.type, values.get(one.name)) for one in fields(typing.cast(Any, kind))})


def _convert(hint: Any, value: Any) -> Any:
    if typing.get_origin(hint) is tuple:
        return tuple(_convert(typing.get_args(hint)[0], item) for item in value or ())
    if typing.get_origin(hint) is dict:
        return {key: _convert(typing.get_args(hint)[1], item) for key, item in value.items()}
    if isinstance(hint, types.UnionType):
        hint = typing.get_args(hint)[0]
    return build(hint, value) if value is not None and isinstance(hint, type) and is_dataclass(hint) else value
