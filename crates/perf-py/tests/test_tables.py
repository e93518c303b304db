"""A table gives the result of its CSV file, whatever its library and types."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import performative as pf
from performative import _tables

OPTIONS = {"action": "arm", "outcome": "died", "forecast": "risk", "by": "site"}
TYPED = {"arm": "category", "died": "boolean", "risk": "Float64", "site": "string"}

PANDAS = {
    "plain": lambda log: log,
    "typed": lambda log: log.astype(TYPED),
    "objects": lambda log: log.astype(object),
    "integers": lambda log: log.astype({"died": "Int8"}),
    "indexed": lambda log: log.set_index(["arm", "patient"]),
    "strided": lambda log: log.loc[log.index.repeat(2)].iloc[::2],
    "headers": lambda log: log.rename(columns=lambda name: f" {name.upper()}"),
    "junk": lambda log: log.assign(junk=[object(), [1], 2] * 1000).rename(columns={"age": 0}),
    "mixed": lambda log: log.assign(died=log.died.map({1: "yes", 0: 0})),
}
OTHERS = {
    "arrow": pa.table,
    "arrow typed": lambda log: pa.table(log.astype(TYPED)),
    "arrow batch": pa.RecordBatch.from_pandas,
    "arrow reader": lambda log: pa.table(log).to_reader(max_chunksize=7),
    "pandas on arrow": lambda log: log.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "polars lazy": lambda log: pl.from_pandas(log).lazy(),
    "polars typed": lambda log: pl.from_pandas(log).with_columns(
        pl.col("arm").cast(pl.Categorical),
        pl.col("site").cast(pl.Enum(["east", "north", "south", "west"])),
        pl.col("died").cast(pl.Boolean),
        junk=pl.Series([object()] * len(log), dtype=pl.Object),
    ),
    "several": lambda log: [log[:10], pl.from_pandas(log)[10:50], pa.table(log).slice(50)],
}


@pytest.mark.parametrize("form", [*PANDAS, *OTHERS])
def test_every_form(form, log, log_file, assert_same):
    found = pf.audit((PANDAS | OTHERS)[form](log), **OPTIONS)
    assert_same(found, pf.audit(log_file, **OPTIONS), ignore=["examples"])


@pytest.mark.parametrize("form", PANDAS)
def test_pandas_without_pyarrow(form, log, log_file, assert_same, monkeypatch):
    monkeypatch.setattr(_tables, "find_spec", lambda name: None)
    found = pf.audit(PANDAS[form](log), **OPTIONS)
    assert_same(found, pf.audit(log_file, **OPTIONS), ignore=["examples"])


def test_intervals_are_groups(log):
    found = pf.audit(log.assign(site=pd.cut(log.age, [-9, 0, 9])), **OPTIONS)
    assert sorted(group.group[0] for group in found.groups) == ["(-9, 0]", "(0, 9]"]


def test_boolean_actions_meet_their_costs(log):
    treated = log.assign(arm=log.arm == "treat", died=0)
    found = pf.audit(treated, **OPTIONS, value=1, cost={True: 2})
    share = treated.dropna(subset="risk").arm.mean()
    assert found.utility.realised.estimate == pytest.approx(-2 * share)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_log_with_no_outcomes_is_inconclusive(library):
    table = library({"arm": ["a"], "died": [None], "risk": [0.5], "site": [None]})
    assert pf.audit(table, **OPTIONS).verdict == "inconclusive"
    assert pf.audit(table[:0], **OPTIONS).rows.read == 0


@pytest.mark.parametrize("table", [None, 3, {"arm": []}, pd.Series([1]), pl.Series([1]), []])
def test_what_is_no_table_is_refused(table):
    with pytest.raises((TypeError, ValueError), match="table|file"):
        pf.audit(table, **OPTIONS)


def test_a_failing_stream_is_an_error(log):
    batch = pa.RecordBatch.from_pandas(log)

    def batches():
        yield batch
        raise RuntimeError("the connection dropped")

    with pytest.raises(ValueError, match="the connection dropped"):
        pf.audit(pa.RecordBatchReader.from_batches(batch.schema, batches()), **OPTIONS)


def test_only_numpy_is_imported():
    others = {"pandas", "polars", "pyarrow", "dask", "sklearn", "networkx"}
    script = f"import sys, performative; assert not {others} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
