"""The shipped model files, and life without dm_control."""

import sys
from importlib.metadata import distribution

import pytest

import intentlab
from intentlab.bodies import suite_models


def test_the_shipped_models_are_dm_controls_own():
    theirs, ours = distribution("dm_control").locate_file("dm_control/suite"), list(suite_models.FOLDER.rglob("*.xml"))
    assert len(ours) > 3
    for file in ours:
        assert file.read_bytes() == (theirs / file.relative_to(suite_models.FOLDER)).read_bytes(), file


def test_without_dm_control_the_walker_loads_and_its_environments_give_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "dm_control", None)
    assert intentlab.load_body("walker").model.nu == 6
    with pytest.raises(intentlab.InputError, match=r"^dm_control's environments need .* --no-deps dm_control$"):
        intentlab.make_agent("dm_control/pendulum-swingup", act=print, backward=print)
