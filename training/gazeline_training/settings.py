"""The base of every group of settings. Their names are stored in runs and models, so they do not change."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from gazeline.errors import GazelineError

_WANTED = {int: "a whole number, 0 or more", float: "a number such as 0.5, 0 or more", bool: "true or false"}


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: Any, info: ValidationInfo) -> Any:
        """A choice may be in any case, and a list of one needs no brackets."""
        kind = get_origin(cls.model_fields[str(info.field_name)].annotation)
        if kind is tuple and not isinstance(value, list | tuple):
            return [value]
        return str(value).lower() if kind is Literal else value

    @field_validator("*")
    @classmethod
    def _not_negative(cls, value: Any) -> Any:
        if any(isinstance(each, int | float) and each < 0 for each in (value if isinstance(value, tuple) else [value])):
            raise ValueError
        return value

    def updated(self, values: Any, prefix: str = "") -> Self:
        """A checked copy, with the values of a nested mapping put in."""
        if not isinstance(values, Mapping):
            raise GazelineError(f"{prefix.rstrip('.') or 'settings'} must be name: value pairs")
        merged = dict(self)
        for name, value in values.items():
            if name not in merged:
                near = get_close_matches(name, merged, 1)
                hint = f"did you mean {prefix}{near[0]}?" if near else f"there are {', '.join(merged)}"
                raise GazelineError(f"no setting is named {prefix}{name}; {hint}")
            group = merged[name]
            merged[name] = group.updated(value, f"{prefix}{name}.") if isinstance(group, Settings) else value
        try:
            return self.model_validate(merged)
        except ValidationError as error:
            problem = error.errors()[0]
        kind: Any = type(self).model_fields[name := str(problem["loc"][0])].annotation
        kind = get_args(kind)[0] if get_origin(kind) is tuple else kind
        wanted = f"one of {', '.join(get_args(kind))}" if get_origin(kind) is Literal else _WANTED.get(kind, "text")
        raise GazelineError(f"{prefix}{name} must be {wanted}, not {problem['input']!r}")
