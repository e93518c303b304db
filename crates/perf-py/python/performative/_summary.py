"""The audit as a map and a reduce."""

from collections.abc import Callable
from typing import Unpack

from ._graphs import graph_source
from ._native import Partial
from ._options import LogOptions, VerdictOptions, refuse_others
from ._results import Audit
from ._tables import with_tables
from ._types import Tables


class Summary:
    """All that an audit needs to know of some rows. It pickles, and merges with others.

    `summarize` makes one. Its size grows with the cells and the clusters, not with the rows.
    """

    def __init__(self, partial: Partial) -> None:
        self._partial = partial

    @property
    def rows(self) -> int:
        """The rows that were read."""
        return self._partial.rows()

    def merge(self, *others: "Summary") -> "Summary":
        """The summary of these rows followed by the others'. ``a + b`` is ``a.merge(b)``.

        Raises:
            ValueError: The summaries were made with different options.
        """
        if not all(isinstance(other, Summary) for other in others):
            raise TypeError("only what summarize returns can be merged")
        return Summary(self._partial.merge([other._partial for other in others]))

    def __add__(self, other: "Summary") -> "Summary":
        return self.merge(other)

    def __radd__(self, zero: int) -> "Summary":
        # `sum` starts from 0.
        return self if zero == 0 else NotImplemented

    def audit(self, **options: Unpack[VerdictOptions]) -> Audit:
        """The audit of all the rows. The options are `audit`'s: bins, tolerance, list and graph."""
        refuse_others("Summary.audit", options, VerdictOptions)
        return Audit(self._partial.finish({**options, "graph": graph_source(options.get("graph"))}))

    def to_bytes(self) -> bytes:
        """The summary in a versioned format, which unlike a pickle can run no code."""
        return self._partial.to_bytes()

    @staticmethod
    def from_bytes(data: bytes) -> "Summary":
        """Read what `to_bytes` wrote."""
        return Summary(Partial.from_bytes(data))

    def __reduce__(self) -> tuple[Callable[[bytes], "Summary"], tuple[bytes]]:
        return Summary.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<performative.Summary of {self.rows:,} rows>"


def summarize(table: Tables, **options: Unpack[LogOptions]) -> Summary:
    """Summarise one partition of a log, for an audit on any map-reduce engine.

    The options are those of `audit`, but for the ones that `Summary.audit` takes. A partition may
    be empty, and may lack some actions, groups or events.

    Raises:
        ValueError: The kind is ``"normal"`` or ``"ensemble"``, whose audits do not merge.
    """
    refuse_others("summarize", options, LogOptions)
    return Summary(Partial.read(with_tables({"table": table, **options})))
