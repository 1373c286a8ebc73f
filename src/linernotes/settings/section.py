"""The base of each section of the settings."""

import re
from typing import Any, Literal, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator

from linernotes.runtime.plugins import is_imported_name, is_plugin
from linernotes.settings.migrations import RETIRED

_MAY_HAVE_LINES = ("guide", "query")


def plugin_or(*built_in: str, imported: bool = False) -> AfterValidator:
    """Takes a user's own code, a built-in name in any letter case and, if `imported`, imported vectors."""
    listed = ", ".join([*built_in, "imported:NAME"] if imported else built_in)
    choices = f"{listed} or package.module:Name" if listed else "package.module:name"

    def check(name: str) -> str:
        if is_plugin(name) or (imported and is_imported_name(name)):
            return name
        if name.lower() not in built_in:
            raise ValueError(f"should be {choices}, not {name!r}")
        return name.lower()

    return AfterValidator(check)


class Options(BaseModel):
    """A section of the settings. A field's docstring becomes its comment in `linernotes.toml`."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        lowered = {key.lower(): value for key, value in given.items()}
        if len(lowered) < len(given):
            raise ValueError("two names differ only in letter case: keep one")
        return {key: value for key, value in lowered.items() if key not in RETIRED.get(cls.__name__, ())}

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type_it(cls, value: Any, field: ValidationInfo) -> Any:
        # In double quotes, TOML reads the \t of C:\temp as a tab.
        for item in value if isinstance(value, list) else [value]:
            if (
                isinstance(item, str)
                and field.field_name not in _MAY_HAVE_LINES
                and re.search(r"[\x00-\x1f]", item)
            ):
                raise ValueError("it holds a control character: put a Windows path in single quotes")
        is_choice = get_origin(cls.model_fields[str(field.field_name)].annotation) is Literal
        return value.lower() if is_choice and isinstance(value, str) else value
