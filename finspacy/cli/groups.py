"""Lets commands share a dataclass of options, where Typer knows only flat parameters."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter that is annotated with a dataclass becomes that dataclass's fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [p for name, p in own.items() if name not in groups]
    flat += [p for parameters in members.values() for p in parameters.values()]

    @wraps(command)
    def flattened(**values: Any) -> None:
        built = {name: groups[name](**{key: values.pop(key) for key in members[name]}) for name in groups}
        command(**values, **built)

    flattened.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    flattened.__annotations__ = {p.name: p.annotation for p in flat}
    return flattened
