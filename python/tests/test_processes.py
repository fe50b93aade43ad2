"""The life of the child process."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import SMALL, houses, plane
from numpy.testing import assert_array_equal

from warmchain import WarmchainRegressor
from warmchain._pipe import Pipe

NEW = houses(24, seed=2)[0]


def copied(model: WarmchainRegressor) -> WarmchainRegressor:
    copy: WarmchainRegressor = pickle.loads(pickle.dumps(model))
    return copy


def child_of(model: WarmchainRegressor) -> tuple["subprocess.Popen[bytes]", Path]:
    with model._run.opened() as (pipe, _):
        return pipe._process, pipe.folder


def eventually(holds: Callable[[], bool]) -> bool:
    for _ in range(600):
        if holds():
            return True
        time.sleep(0.05)
    return False


def test_a_pickle_stands_alone(regressor: WarmchainRegressor) -> None:
    original = copied(regressor)
    want, pickled, (process, folder) = original.predict(NEW), pickle.dumps(original), child_of(original)
    del original
    gc.collect()
    assert process.returncode == 0
    assert not folder.exists()
    assert_array_equal(pickle.loads(pickled).predict(NEW), want)


def test_one_child_serves_every_thread(regressor: WarmchainRegressor) -> None:
    want, child = regressor.predict(NEW), child_of(regressor)
    with ThreadPoolExecutor(6) as threads:
        each = list(threads.map(lambda row: regressor.predict(NEW[row : row + 1]), range(len(NEW))))
    assert_array_equal(np.ravel(each), want)
    assert child_of(regressor) == child


def test_a_child_that_died_is_replaced(regressor: WarmchainRegressor) -> None:
    model = copied(regressor)
    process, _ = child_of(model)
    process.terminate()
    process.wait()
    assert_array_equal(model.predict(NEW), regressor.predict(NEW))


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_fork_gets_its_own_child_even_while_the_pipe_is_in_use(regressor: WarmchainRegressor) -> None:
    want, child = regressor.predict(NEW), child_of(regressor)

    def check() -> None:
        assert_array_equal(regressor.predict(NEW), want)
        assert child_of(regressor)[1] != child[1]
        regressor.close()

    fork = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    with regressor._run.opened():
        fork.start()
    fork.join(60)
    assert fork.exitcode == 0
    assert_array_equal(regressor.predict(NEW), want)
    assert child_of(regressor) == child


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"], ids=["exit", "killed"])
def test_nothing_outlives_the_interpreter(regressor: WarmchainRegressor, tmp_path: Path, ending: str) -> None:
    script = (
        "import os, pickle, sys; model = pickle.load(sys.stdin.buffer); model.export(sys.argv[1]); "
        f"print(os.listdir(os.environ['TMPDIR']), flush=True); {ending}"
    )
    (scratch := tmp_path / "scratch").mkdir()
    ended = subprocess.run(
        [sys.executable, "-W", "error", "-c", script, tmp_path / "model.wcm"],
        input=pickle.dumps(regressor),
        capture_output=True,
        env=os.environ | {"TMPDIR": str(scratch)},
    )
    assert (b"warmchain-" in ended.stdout, ended.stderr) == (True, b"")
    assert eventually(lambda: not any(scratch.iterdir()))


def test_ctrl_c_stops_a_fit_and_saves_its_run(tmp_path: Path) -> None:
    def interrupt(line: str) -> None:
        if line.startswith("selection"):
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    model = WarmchainRegressor(**SMALL | {"thin": 10**7}, out=tmp_path / "run", verbose=interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*houses(100, seed=1))
    assert not hasattr(model, "n_features_in_")
    assert b'"state": "stopped"' in subprocess.check_output(["warmchain", "status", tmp_path / "run", "--json"])


def test_a_silent_command_still_lets_a_read_return(tmp_path: Path) -> None:
    """On Windows, Python takes no Ctrl-C during a read."""
    plane()[0].to_csv(train := tmp_path / "train.csv", index=False)
    flags = ["--target=a", "--quiet", "--threads=1", "--trials=0", "--thin=10000000", f"--out={tmp_path / 'run'}"]
    with Pipe() as pipe:
        pipe._send({"args": ["fit", str(train), *flags]})
        assert {"output": ""} in (pipe._receive() for _ in range(5))
