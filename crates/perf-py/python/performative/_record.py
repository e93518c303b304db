"""Findings whose fields are attributes, and their views."""

import json
from collections.abc import Iterator
from typing import Any, Self

from ._native import Report


class Record:
    """A part of some findings. Its fields are attributes, and also items."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._fields:
            message = f"there is no field {name!r}; the fields are {', '.join(self._fields)}"
            raise AttributeError(message, name=name, obj=self)
        return self.__dict__.setdefault(name, _wrapped(self._fields[name]))

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._fields[name])

    def keys(self) -> list[str]:
        """The names of the fields, so that ``dict(record)`` works."""
        return list(self._fields)

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields})

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Record) else NotImplemented

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={self[name]!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"

    def to_dict(self) -> dict[str, Any]:
        """A copy of the fields, as plain dicts and lists."""
        copy: dict[str, Any] = json.loads(json.dumps(self._fields))
        return copy


class Result(Record):
    """What a command found.

    Its attributes are the fields of the command's JSON, with infinities as floats. It prints as
    the command's report with keywords for options, shows as a page in a notebook, and pickles.
    """

    def __init__(self, report: "Report | _Rendered") -> None:
        super().__init__(report.fields())
        self._report = report

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, in which infinities are ``"inf"`` and ``"-inf"``."""
        fields: dict[str, Any] = json.loads(self._report.json())
        return fields

    def to_json(self) -> str:
        """The command's JSON, as text."""
        return self._report.json()

    def to_html(self) -> str:
        """The report as one self-contained page, to be saved as UTF-8."""
        return self._report.page()

    def __repr__(self) -> str:
        return self._report.text().rstrip()

    def _repr_html_(self) -> str:
        return self._report.fragment()

    def __reduce__(self) -> tuple[type[Self], tuple["_Rendered"]]:
        return type(self), (_Rendered(self._report),)


class _Rendered:
    """Every view of a report, which unlike the report itself can be pickled."""

    def __init__(self, report: "Report | _Rendered") -> None:
        self._fields: dict[str, Any] = report.fields()
        self._views: list[str] = [report.json(), report.text(), report.page(), report.fragment()]

    def fields(self) -> dict[str, Any]:
        return self._fields

    def json(self) -> str:
        return self._views[0]

    def text(self) -> str:
        return self._views[1]

    def page(self) -> str:
        return self._views[2]

    def fragment(self) -> str:
        return self._views[3]


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    return [_wrapped(item) for item in value] if isinstance(value, list) else value
