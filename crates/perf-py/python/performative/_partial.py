"""The audit as a map and a reduce."""

from collections.abc import Callable
from typing import Unpack

from . import _native
from ._graphs import graph_source
from ._options import LogOptions, VerdictOptions, refuse_others
from ._results import Audit
from ._tables import with_tables
from ._types import Tables


class PartialAudit:
    """All that an audit needs to know of some rows. It pickles, and merges with others.

    `partial_audit` makes one. Its size grows with the cells and the clusters, not with the rows.
    """

    def __init__(self, partial: _native.PartialAudit) -> None:
        self._partial = partial

    @property
    def rows(self) -> int:
        """The rows that were read."""
        return self._partial.rows()

    def merge(self, *others: "PartialAudit") -> "PartialAudit":
        """These rows followed by the others'. ``a + b`` is ``a.merge(b)``.

        Raises:
            ValueError: They were made with different options.
        """
        if not all(isinstance(other, PartialAudit) for other in others):
            raise TypeError("only what partial_audit returns can be merged")
        return PartialAudit(self._partial.merge([other._partial for other in others]))

    def __add__(self, other: "PartialAudit") -> "PartialAudit":
        return self.merge(other)

    def __radd__(self, zero: int) -> "PartialAudit":
        # `sum` starts from 0.
        return self if zero == 0 else NotImplemented

    def finish(self, **options: Unpack[VerdictOptions]) -> Audit:
        """The audit of all the rows. The options are `audit`'s: bins, tolerance, list and graph."""
        refuse_others("PartialAudit.finish", options, VerdictOptions)
        return Audit(self._partial.finish({**options, "graph": graph_source(options.get("graph"))}))

    def to_bytes(self) -> bytes:
        """A versioned format, which unlike a pickle can run no code."""
        return self._partial.to_bytes()

    @staticmethod
    def from_bytes(data: bytes) -> "PartialAudit":
        """Read what `to_bytes` wrote."""
        return PartialAudit(_native.PartialAudit.from_bytes(data))

    def __reduce__(self) -> tuple[Callable[[bytes], "PartialAudit"], tuple[bytes]]:
        return PartialAudit.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<performative.PartialAudit of {self.rows:,} rows>"


def partial_audit(table: Tables, **options: Unpack[LogOptions]) -> PartialAudit:
    """Read one partition of a log, for an audit on any map-reduce engine.

    The options are those of `audit`, but for the ones that `PartialAudit.finish` takes. A
    partition may be empty, and may lack some actions, groups or events.

    Raises:
        ValueError: The kind is ``"normal"`` or ``"ensemble"``, whose audits do not merge.
    """
    refuse_others("partial_audit", options, LogOptions)
    return PartialAudit(_native.partial_audit(with_tables({"table": table, **options})))
