"""Partial audits merge into the audit of the whole."""

import os
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import performative as pf

PLAIN = {"action": "arm", "outcome": "died", "forecast": "risk"}
FULL = PLAIN | {
    "forecast": "f_{action}",
    "by": "site",
    "weight": "w",
    "count": "n",
    "cluster": "patient",
    "propensity": "p",
    "version_column": "version",
    "value": -10,
    "cost": {"treat": 1},
}


def merged(log, cuts, **options):
    pieces = [log[start:end] for start, end in zip([0, *cuts], [*cuts, len(log)], strict=True)]
    return sum(pickle.loads(pickle.dumps(pf.partial_audit(piece, **options))) for piece in pieces)


@pytest.mark.parametrize(
    "options",
    [PLAIN, FULL, FULL | {"propensity": None}, PLAIN | {"kind": "mean", "weight": "w", "value": 2}],
)
@pytest.mark.parametrize("order", ["age", "arm", "site"])
def test_partitions_equal_the_whole(log, options, order, assert_same):
    log = log.assign(patient=log.patient.where(log.patient % 50 > 0)).sort_values(order)
    found = merged(log, [0, 1, 700, 700, 1900], **options).finish(bins=4, tolerance=0.1)
    assert_same(found, pf.audit(log, **options, bins=4, tolerance=0.1))


def test_classes_merge(log, assert_same):
    log = log.assign(p_north=log.f_wait / 2, p_south=0.5 - log.f_wait / 2, p_east=0.5)
    options = {"action": "arm", "outcome": "site", "forecast": "p_{class}", "kind": "categorical"}
    assert_same(merged(log, [2, 1000], **options).finish(), pf.audit(log, **options))


def test_events_are_checked_on_the_whole_log(assert_same):
    log = pd.DataFrame({"arm": "a", "died": ["grade b", "none", "grade a", "NA"], "risk": 0.5})
    options = {**PLAIN, "event": "grade a"}
    assert_same(merged(log, [2], **options).finish(), pf.audit(log, **options))
    with pytest.raises(ValueError, match="never occurs"):
        merged(log, [1, 2, 3], **PLAIN, event="dead").finish()


def test_actions_are_matched_by_label(assert_same):
    log = pd.DataFrame({"arm": list("aabb"), "died": 1, "F_A": 0.5, "F_B": 0.25, "F_C": 0.1})
    options = {**PLAIN, "forecast": "f_{action}"}
    found = merged(log, [2], **options).finish()
    assert_same(found, pf.audit(log, **options))
    assert found.untested_actions == ["C"]


@pytest.mark.parametrize("column", ["arm", "site"])
def test_two_spellings_in_two_partitions_are_refused(column, assert_same):
    log = pd.DataFrame({"arm": "a", "site": "a", "died": [0, 1], "risk": 0.5, column: ["x", "X"]})
    with pytest.raises(ValueError, match=f"{column}.*may or may not"):
        merged(log, [1], **PLAIN, by="site").finish()
    options = {**PLAIN, "by": "site", "exact_labels": True}
    assert_same(merged(log, [1], **options).finish(), pf.audit(log, **options))


def test_merging_changes_neither_part(log):
    first, second = pf.partial_audit(log[:1000], **PLAIN), pf.partial_audit(log[1000:], **PLAIN)
    assert ((first + second).rows, first.rows, second.rows) == (3000, 1000, 2000)


def test_what_does_not_merge_is_refused(log):
    partial = pf.partial_audit(log, **PLAIN)
    with pytest.raises(ValueError, match="differ in forecast"):
        partial.merge(pf.partial_audit(log, **PLAIN | {"forecast": "old"}))
    with pytest.raises(ValueError, match="partial audits differ in value or cost"):
        partial.merge(pf.partial_audit(log, **PLAIN, value=1))
    with pytest.raises(TypeError, match="does not take bins"):
        pf.partial_audit(log, **PLAIN, bins=1)
    partitioned = dd.from_pandas(log, npartitions=2)
    with pytest.raises(ValueError, match="does not merge"):
        pf.dask.audit(partitioned, **PLAIN, kind="normal", scale="w")
    with pytest.raises(TypeError, match="Only the audit merges"):
        pf.monitor(partitioned, **PLAIN)
    with pytest.raises(AttributeError, match="fit does not merge"):
        pf.dask.fit(partitioned)
    with pytest.raises(ValueError, match="given 2 times"):
        pf.dask.audit(["a.csv", "./a.csv"], **PLAIN)


def test_damaged_bytes_and_other_versions_are_refused(log):
    data = pf.partial_audit(log, **PLAIN).to_bytes()
    newer = data.replace(b"partial audit \x01", b"partial audit \x02")
    flipped = data[:500] + bytes([data[500] ^ 1]) + data[501:]
    for bad, message in [(newer, "version 2"), (flipped, "damaged"), (data[:30], "cut short")]:
        with pytest.raises(ValueError, match=message):
            pf.PartialAudit.from_bytes(bad)


def test_two_worker_processes_over_partitioned_parquet(log, tmp_path, assert_same):
    log = log.sort_values("arm")
    files = [tmp_path / f"part.{number:02}.parquet" for number in range(11)]
    for file, rows in zip(files, np.array_split(np.arange(len(log)), 11), strict=True):
        log.iloc[rows].to_parquet(file, index=False)
    whole = pf.audit(files, **FULL, bins=5)
    settings = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        Client(cluster) as client,
    ):
        assert len(set(client.run(os.getpid).values()) - {os.getpid()}) == 2
        assert_same(pf.dask.audit(files, **FULL, bins=5), whole)
        from_frame = pf.dask.audit(dd.read_parquet(tmp_path), **FULL, bins=5)
        assert_same(from_frame, whole, ignore=["examples"])
        with pytest.raises(ValueError, match="age"):
            pf.dask.audit(dd.read_parquet(tmp_path), **PLAIN | {"forecast": "age"})
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert min(done.values()) > 0
