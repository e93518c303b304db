"""A fitted model, and the findings of its fit."""

import json
from functools import cached_property
from typing import Self

from . import _native
from ._record import Record, Result
from ._results import Rows
from ._tables import with_tables
from ._types import Floats, StrPath, Tables


class Model(Record):
    """A forecast for each action, from the features of a row. Its fields are the saved file's."""

    kind: str
    action: str
    outcome: str
    features: list[Record]
    actions: list[Record]

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a model that `save`, or the command's ``--save``, wrote."""
        return cls(json.loads(_native.load_model(path)))

    def save(self, path: StrPath) -> None:
        """Write the model as JSON, whole or not at all."""
        _native.save_model(json.dumps(self._fields), path)

    def forecast(
        self,
        table: Tables,
        *,
        prefix: str = "f_",
        delimiter: str | None = None,
        decimal: str | None = None,
    ) -> dict[str, Floats]:
        """The forecasts for every row, as columns ``f_<action>`` that `audit` can read.

        A forecast that the model cannot give, as for a blank feature, is NaN.
        """
        features = [feature.name for feature in self.features]
        keywords = {
            "table": table,
            "prefix": prefix,
            "delimiter": delimiter,
            "decimal": decimal,
            "features": features,
        }
        ready = with_tables(keywords, every_column=not features)
        names, forecasts = _native.forecast(json.dumps(self._fields), ready)
        return dict(zip(names, forecasts.T, strict=True))

    def predict(
        self,
        table: Tables,
        path: StrPath,
        *,
        prefix: str = "f_",
        delimiter: str | None = None,
        decimal: str | None = None,
    ) -> Result:
        """Write every row to a CSV file, followed by its forecasts. The table is streamed."""
        keywords = {
            "table": table,
            "path": path,
            "prefix": prefix,
            "delimiter": delimiter,
            "decimal": decimal,
        }
        ready = with_tables(keywords, every_column=True)
        return Result(_native.predict(json.dumps(self._fields), ready))


class Fit(Result):
    """A fitted model, why its fit stopped, and which actions the log could not identify."""

    converged: bool
    iterations: int
    loss: float
    cross_fit: Record | None
    rows: Rows
    actions: list[Record]
    unidentified_actions: list[str]
    warnings: list[str]

    @cached_property
    def model(self) -> Model:
        """The model, which forecasts other tables."""
        return Model(self._fields["model"])
