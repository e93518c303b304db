"""Each function gives what its command gives, as a result that is pleasant to use."""

import inspect
import math
import pickle
import re
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import performative as pf
from performative._options import AuditOptions

COLUMNS = {"action": "arm", "outcome": "died"}
FLAGS = "--action arm --outcome died"


def test_audit(log_file, command):
    found = pf.audit(
        log_file,
        **COLUMNS,
        forecast="f_{action}",
        by=["site"],
        count="n",
        weight="w",
        cluster="patient",
        propensity="p",
        version_column="version",
        value=-10,
        cost={"treat": 1},
        bins=3,
        tolerance=0.1,
        list=1,
        event=1,
    )
    assert found.to_dict() == command(
        "audit",
        log_file,
        FLAGS,
        "--forecast f_{action} --by site --count n --weight w --cluster patient --propensity p",
        "--version-column version --value -10 --cost treat=1 --bins 3 --tolerance 0.1 --list 1",
        "--event 1",
    )


def test_audit_of_a_known_log():
    counts = pd.DataFrame({"arm": "wait", "died": [1, 0], "n": [400, 600]})
    forecasts = pd.DataFrame({"arm": ["wait", "treat"], "risk": [0.2, 0.1]})
    found = pf.audit(counts, **COLUMNS, forecasts=forecasts, count="n")
    assert found.divergence.estimate == pytest.approx(0.2**2 - 0.4 * 0.6 / 999)
    assert found.classical.loss == pytest.approx(0.4 * 0.8**2 + 0.6 * 0.2**2)
    assert (found.verdict, found.rows.used, found.untested_actions) == ("fail", 1000, ["treat"])


def test_audit_with_a_graph(log):
    graph = nx.DiGraph([("risk", "arm"), ("arm", "died")])
    plain, checked = (pf.audit(log, **COLUMNS, forecast="risk", graph=g) for g in (None, graph))
    assert plain.assumptions != checked.assumptions
    with pytest.raises(TypeError, match="graph_given"):
        pf.audit(log, **COLUMNS, forecast="risk", graph_given="arm")


def test_compare(log, log_file, command):
    found = pf.compare(log_file, **COLUMNS, forecast="old", versus="risk")
    assert found.to_dict() == command("compare", log_file, FLAGS, "--forecast old --versus risk")
    assert found.divergence.favours == "second"
    apart = pf.compare(log[:1500], **COLUMNS, forecast="old", versus="risk", versus_log=log[1500:])
    assert (found.paired, apart.paired) == (True, False)


def test_compare_refuses_what_only_an_audit_takes(log):
    with pytest.raises(TypeError, match="compare does not take list"):
        pf.compare(log, **COLUMNS, forecast="old", versus="risk", list=1)


def test_the_shared_options_are_those_of_audit():
    keywords = list(inspect.signature(pf.audit).parameters)[1:]
    assert keywords == list(AuditOptions.__annotations__)


def test_monitor_continues_its_state(log, log_file, command, tmp_path):
    options = {**COLUMNS, "forecast": "old", "state": tmp_path / "state.json", "alpha": 0.01}
    pf.monitor(log[:1000], **options)
    found = pf.monitor(log[1000:], **options)
    whole = command("monitor", log_file, FLAGS, "--forecast old --alpha 0.01")
    assert found.alarm and found.e_value == pytest.approx(whole["e_value"])


def test_check(root, command):
    path = root / "crates/perf-cli/examples/clinic.dagitty"
    options = {"forecast": "Risk", "outcome": "Death", "given": ["Treatment"]}
    found = pf.check(path, **options)
    flags = "--forecast Risk --outcome Death --given Treatment"
    assert found.to_dict() == command("check", path, flags)
    assert pf.check(path.read_text(), **options).separators == found.separators


def test_a_fault_in_a_graph_shows_the_text_as_written():
    with pytest.raises(ValueError, match="dag { F --y }"):
        pf.check("dag { F --y }", forecast="F", outcome="y")


def test_check_takes_networkx():
    graph = nx.DiGraph([("F", 1), (1, "Y")])
    assert pf.check(graph, forecast="F", outcome="Y").open_path == ["F", "1", "Y"]
    assert pf.check(graph, forecast="F", outcome="Y", given=1).well_posed

    # A common cause of action and outcome opens F → A ← U → Y, unless it can be given.
    graph.add_edges_from([("U", 1), ("U", "Y")])
    assert pf.check(graph, forecast="F", outcome="Y").separators == [["1", "U"]]
    graph.nodes["U"]["latent"] = True
    assert pf.check(graph, forecast="F", outcome="Y").separators == []
    multi = nx.MultiDiGraph([("F", "A"), ("A", "Y"), ("A", "Y", {"bidirected": True})])
    assert not pf.check(multi, forecast="F", outcome="Y", given="A").well_posed
    with pytest.raises(TypeError, match="undirected"):
        pf.check(nx.Graph(graph), forecast="F", outcome="Y")


def test_analyze(root, command):
    found = pf.analyze("pathology-2", objective="brier")
    assert found.to_dict() == command("analyze", "pathology-2 --objective brier")
    text = (root / "crates/perf-audit/models/pathology-2.toml").read_text()
    assert pf.analyze(text, objective="brier", pictures=False).best_value == found.best_value
    assert "<svg" in found._repr_html_()


def test_fit(log, log_file, command, tmp_path):
    found = pf.fit(log_file, **COLUMNS, features=["age", "site"], ridge=0.01)
    flags = "--feature age --feature site --ridge 0.01"
    assert found.to_dict() == command("fit", log_file, FLAGS, flags)

    found.model.save(tmp_path / "model.json")
    model = pickle.loads(pickle.dumps(pf.Model.load(tmp_path / "model.json")))
    forecasts = model.forecast(log)
    used = log.assign(**forecasts).dropna(subset=["arm", "died"])
    taken = np.where(used.arm == "wait", used.f_wait, used.f_treat)
    assert pf.loss.log(used.died, pf.Bernoulli(taken), mean=True) == pytest.approx(found.loss)

    assert model.predict(log[["age", "site"]], tmp_path / "out.csv").rows == len(log)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").f_wait, forecasts["f_wait"])


def test_fit_writes_files_but_never_over_its_log(log, log_file, tmp_path):
    pf.fit(log, **COLUMNS, predict=tmp_path / "out.csv", save=tmp_path / "m.json", prefix="g_")
    assert list(pd.read_csv(tmp_path / "out.csv")) == [*log, "g_treat", "g_wait"]
    assert len(pf.Model.load(tmp_path / "m.json").forecast(log)["f_wait"]) == len(log)
    before = log_file.read_bytes()
    for option in ("save", "predict"):
        with pytest.raises(ValueError, match="log.csv"):
            pf.fit(log_file, **COLUMNS, **{option: log_file})
    assert log_file.read_bytes() == before


def test_retrain(log_file, command):
    found = pf.retrain(log_file, **COLUMNS, threshold=0.4, treat="treat", rounds=4, start=0.3)
    flags = "--threshold 0.4 --treat treat --rounds 4 --start 0.3"
    assert found.to_dict() == command("retrain", log_file, FLAGS, flags)
    in_model = pf.retrain("self-defeating", explore=0.1)
    assert in_model.to_dict() == command("retrain", "self-defeating --explore 0.1")


def test_a_result_prints_shows_and_pickles(log):
    hostile = log.replace({"arm": {"wait": "<script>x"}})
    found = pf.audit(hostile, **COLUMNS, forecast="risk")
    assert "<script>x" in repr(found) and "<script>x" not in found._repr_html_()
    assert found.to_html().lower().startswith("<!doctype html")
    assert "<html" not in found._repr_html_()
    assert "verdict" in dir(found) and dict(found.divergence) == found.to_dict()["divergence"]
    with pytest.raises(AttributeError, match="estimate, lower"):
        _ = found.divergence.estimat
    copy = pickle.loads(pickle.dumps(found))
    assert (copy, repr(copy), copy.rows.read) == (found, repr(found), len(log))


def views(result):
    return [" ".join(view.split()) for view in (repr(result), result._repr_html_())]


def test_reports_spell_options_as_keywords(log):
    for result, keyword in [
        (pf.audit(log, **COLUMNS, forecast="risk"), "`propensity`"),
        (pf.compare(log, **COLUMNS, forecast="risk", versus="old"), "`value`"),
        (pf.monitor(log, **COLUMNS, forecast="risk"), "`state`"),
        (pf.retrain(log, **COLUMNS, threshold=0.4, treat="treat", rounds=2), "`propensity`"),
    ]:
        for view in views(result):
            assert keyword in view and not re.search("[ (]--[a-z]", view.split("</style>")[-1])
    assert "(`version_column`)" in pf.audit(log, **COLUMNS, forecast="risk").to_html()


def test_a_label_that_looks_like_an_option_stays():
    log = pd.DataFrame({"arm": ["--by", "a --by"], "died": ["--by", "dead"], "--by": 0.5, "f": 0.1})
    options = {**COLUMNS, "forecast": "--by", "event": "dead"}
    for result, sentence in [
        (pf.audit(log, **options, by="--by"), "Counted as no event: --by."),
        (pf.compare(log, **options, versus="f"), "same rows, --by is lower"),
        (pf.check('digraph { "--by" -> y }', forecast="--by", outcome="y"), "--by can move"),
    ]:
        for view in views(result):
            assert sentence in view and "`by`" not in view and "\u2060" not in view


def test_an_infinity_is_a_float_but_a_label_is_not():
    # A real outcome that is missing could have been anything.
    log = pd.DataFrame({"arm": "inf", "died": [1.0, 2.0, None], "f": 1.0})
    found = pf.audit(log, **COLUMNS, forecast="f", kind="mean")
    assert (found.worst_case_upper, found.to_dict()["worst_case_upper"]) == (math.inf, "inf")
    assert found.actions[0].action == "inf"


@pytest.mark.parametrize("codes", [("1,2", "8,9"), ([1, 2], range(8, 10))])
def test_codes_are_lists_or_as_on_the_command_line(codes):
    log = pd.DataFrame({"arm": "a", "died": [0, 1, 2, 8, 9], "f": 1.0})
    found = pf.audit(log, **COLUMNS, forecast="f", event=codes[0], missing=codes[1])
    assert (found.rows.used, found.classical.loss) == (3, pytest.approx(1 / 3))


def test_every_declared_field_exists(log):
    def check(record, kind):
        for name, declared in kind.__annotations__.items():
            value = getattr(record, name)
            if type(declared) is type and issubclass(declared, pf.Record):
                assert isinstance(value, pf.Record), name
                if declared is not pf.Record:
                    check(value, declared)
            elif type(declared) is type:
                assert isinstance(value, declared), name

    fitted = pf.fit(log, **COLUMNS)
    for result in [
        pf.audit(log, **COLUMNS, forecast="risk"),
        pf.compare(log, **COLUMNS, forecast="risk", versus="old"),
        pf.monitor(log, **COLUMNS, forecast="risk"),
        pf.check("dag { F -> Y }", forecast="F", outcome="Y"),
        pf.analyze("pathology-2", objective="brier"),
        pf.retrain("self-defeating"),
        fitted,
        fitted.model,
    ]:
        check(result, type(result))
        assert repr(result)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"forecast": "risc"}, ValueError, "no column.*risc.*risk"),
        ({"forecast": "age"}, ValueError, r"row \d+.*age"),
        ({"forecast": None}, ValueError, "needs `forecast` or `forecasts`"),
        ({"forecast": 'a" --by'}, ValueError, r'no column "a\\" --by"'),
        ({"kind": "normal"}, ValueError, "^`kind` normal needs `scale`"),
        ({"forecast": ["risk"]}, TypeError, "forecast is.*must be a name"),
        ({"bins": -1}, TypeError, "bins is -1"),
        ({"bins": 0}, ValueError, "bins"),
        ({"kind": "ordinal"}, ValueError, "ordinal"),
        ({"cost": [1]}, TypeError, "cost is"),
        ({"delimiter": "é"}, ValueError, "delimiter"),
        ({"forecasts": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"graph": "absent.dot"}, FileNotFoundError, "absent.dot"),
    ],
)
def test_errors_are_ordinary(log, options, error, message):
    with pytest.raises(error, match=message):
        pf.audit(log, **COLUMNS, **{"forecast": "risk", **options})


def test_the_command_returns_its_exit_code():
    run = subprocess.run([sys.executable, "-m", "performative", "audti"], capture_output=True)
    assert run.returncode == 2 and b"audit" in run.stderr
