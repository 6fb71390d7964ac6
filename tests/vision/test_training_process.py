"""The training process, its loop, the thesis network and Grad-CAM."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.methods.vilas_cnn import HEIGHT, WIDTH
from classifier.vision import cnn
from classifier.vision.cnn import process
from classifier.vision.cnn.examples import MIN_SCANS_PER_CLASS, rows_within
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress


class Listener(Progress):
    def __init__(self):
        self.lines, self.steps, self.plots = [], set(), []

    def log(self, line):
        self.lines.append(line)

    def update(self, step, done, total):
        self.steps.add(step)

    def plot(self, epochs):
        self.plots.append(len(epochs))


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    heard = Listener()
    arguments = {"folder": tmp_path_factory.mktemp("checks"), "shape": [HEIGHT, WIDTH, 3]}
    task = "tests.vision.keras_checks.run_all"
    return {**cnn.run_task(heard, "Starting", task, arguments, **process.ON_CPU), "heard": heard}


def test_the_thesis_network_is_that_of_listing_2(checks):
    assert checks["parameters"] == 14_113_360
    assert checks["listing"] == [
        [[218, 152, 64], 1792],
        [[216, 150, 64], 36928],
        [[108, 75, 64], 0],
        [[106, 73, 64], 36928],
        [[53, 36, 64], 0],
        [[51, 34, 64], 36928],
        [[25, 17, 64], 0],
        [[27200], 0],
        [[512], 13926912],
        [[512], 0],
        [[144], 73872],
    ]


def test_a_resumed_run_ends_exactly_like_one_that_was_never_killed(checks):
    assert checks["resumed"] == checks["straight"]
    assert checks["straight"]["history"][-1]["validation_accuracy"] > 0.9
    heard = checks["heard"]
    assert heard.plots == [3, 4, 5, 6]
    assert "Training, epoch 3" in heard.steps
    assert "Training, epoch 2" not in heard.steps


def test_training_stops_early_and_keeps_the_best_epoch(checks):
    assert [each["epoch"] for each in checks["contrary"]["history"]] == [0, 1, 2, 3]
    assert not np.any(checks["contrary"]["weights"])


def test_the_heat_lies_where_the_class_looks_and_not_where_the_picture_is_bright(checks):
    left, top = np.zeros((2, 4, 6))
    left[:, 0] = top[0] = 1
    assert np.array(checks["heat"]) == pytest.approx(np.array([left, top]), abs=1e-4)
    assert np.argwhere(checks["filters"]["brightness"]).tolist() == [[3, 5, 0]]


@settings(max_examples=30)
@given(
    st.integers(0, 99), st.lists(st.integers(1, 300), min_size=1, max_size=5), st.integers(1, 400)
)
def test_a_budget_spares_rare_classes(seed, sizes, budget):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    kept = np.bincount(classes[rows_within(budget, classes, seed)], minlength=len(sizes))
    assert np.all(kept >= np.minimum(sizes, MIN_SCANS_PER_CLASS))
    assert min(sum(sizes), budget - len(sizes)) <= kept.sum()
    assert kept.sum() <= max(budget, MIN_SCANS_PER_CLASS * len(sizes))


@pytest.fixture
def run_child(monkeypatch):
    """With a few lines of Python in place of the training process."""

    def run(code, progress):
        monkeypatch.setattr(process, "CHILD", [sys.executable, "-c", code])
        monkeypatch.setattr(process, "QUIET_SECONDS", 0.01)
        cnn.run_task(progress, "Starting", "", {})

    return run


def test_cancelling_kills_a_silent_child(run_child):
    class CancelOnceStarted(Listener):
        def update(self, step, done, total):
            if self.lines:
                raise InterruptedError

    progress = CancelOnceStarted()
    code = "import os, sys; print('[\"log\", %d]' % os.getpid(), flush=True); sys.stdin.read()"
    with pytest.raises(InterruptedError):
        run_child(code, progress)
    with pytest.raises(ProcessLookupError):
        os.kill(progress.lines[0], 0)


def test_a_child_leaves_no_temporary_file(run_child):
    progress = Listener()
    code = "import json, tempfile; print(json.dumps(['log', tempfile.mkstemp()[1]]))"
    run_child(f"{code}; print('[\"result\", 0]')", progress)
    assert not Path(progress.lines[0]).exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise ImportError('no such library')", "exit status 1.*no such library"),
        ("import signal; signal.raise_signal(signal.SIGKILL)", "lack of memory"),
        ("pass", "before its work was done"),
    ],
)
def test_a_crashed_child_stops_the_work_with_its_cause(run_child, code, cause):
    with pytest.raises(StoppedError, match=cause):
        run_child(code, Progress())


def test_a_missing_folder_of_weights_is_named(tmp_path):
    with pytest.raises(StoppedError, match=r"no folder of pretrained weights at .*absent"):
        cnn.export_backbone(str(tmp_path / "absent"), tmp_path, print)
