"""Long calls release the GIL and stop on Ctrl-C, and a forked process can call too."""

import os
import subprocess
import sys

import pytest

PREAMBLE = """
import os, signal, threading, time
import numpy as np, performative as pf

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)

def interrupted(call):
    # The timer's thread can fire only while the call does not hold the GIL.
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        return pf.loss.brier(np.ones(10**6), pf.Bernoulli(0.5), mean=True) == 0.25
"""


def run(script, *arguments):
    line = [sys.executable, "-c", PREAMBLE + script, *map(str, arguments)]
    subprocess.run(line, check=True, timeout=120)


def test_a_loss_stops():
    # Hours of work, in no memory.
    run("""
members = np.broadcast_to(rng.normal(size=(200, 4)), (10**9, 200, 4))
assert interrupted(lambda: pf.loss.energy(members[:, 0], pf.Ensemble(members), mean=True))
""")


LONG_LOG = """
import sys, pyarrow as pa
rows = 4 * 10**6
batch = pa.record_batch({"a": np.zeros(rows), "y": np.ones(rows), "f": rng.random(rows)})
log, columns = pa.Table.from_batches([batch] * 1000), dict(action="a", outcome="y", forecast="f")
"""


def test_a_read_stops_and_leaves_nothing_running():
    run(f"""{LONG_LOG}
assert interrupted(lambda: pf.audit(log, **columns))

def is_idle():
    before = time.process_time()
    time.sleep(0.5)
    return time.process_time() - before < 0.002

assert any(is_idle() for _ in range(10))
""")


def test_an_interrupted_monitor_saves_nothing(tmp_path):
    script = "assert interrupted(lambda: pf.monitor(log, **columns, state=sys.argv[1]))"
    run(LONG_LOG + script, tmp_path / "state.json")
    assert not (tmp_path / "state.json").exists()


def test_a_loop_stops():
    run("""
options = dict(rows=10**7, rounds=10_000, explore=0.1)
assert interrupted(lambda: pf.retrain("self-defeating", **options))
""")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_process_gets_threads_of_its_own():
    run("""
loss = lambda: pf.loss.brier(np.ones(10**6), pf.Bernoulli(0.5), mean=True)
loss()
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(int(loss() != 0.25))
assert os.waitpid(child, 0)[1] == 0
""")
