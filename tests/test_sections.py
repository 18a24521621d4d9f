"""The report's sections, from made-up results."""

import csv
import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import made_up
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import trained

from intentlab import files
from intentlab.analysis.bars import BARS
from intentlab.analysis.claims import CLAIMS
from intentlab.analysis.edits import read_returns
from intentlab.analysis.results import Survey
from intentlab.analysis.surveys import confusion
from intentlab.editing.outcomes import Criteria, EditOutcome
from intentlab.reporting import style
from intentlab.reporting.audit_section import audit_section
from intentlab.reporting.charts import Chart, Series, as_svg
from intentlab.reporting.edit_tables import write_edit_tables
from intentlab.reporting.glossary import PageGlossary
from intentlab.reporting.section import SectionContent
from intentlab.reporting.study_section import study_section
from intentlab.reporting.wording import seed_list
from intentlab.settings.auditing import AuditSettings
from intentlab.settings.editing import Bisection, Guard, Pairs
from intentlab.settings.frames import Window
from intentlab.settings.params import Params


@pytest.fixture
def figures(monkeypatch):
    """The figures by name, laid out but not saved."""
    drawn = {}
    monkeypatch.setattr(style, "save", lambda figure, stem: drawn.update({stem.name: figure}))
    return drawn


@pytest.fixture
def media(tmp_path):
    for name in ("video.mp4", *(f"{end}-{number}.jpg" for end in ("highest", "lowest") for number in range(12))):
        files.write_bytes(tmp_path / "media" / name, b"")
    return tmp_path / "media"


def block(content, name):
    return next(one for one in content.front.blocks if getattr(one, "stem", "").endswith(f"/{name}"))


def edits_shown(out, media, criteria, *pairs):
    return made_up.edits_shown(out, made_up.edits(*pairs), criteria, media / "video.mp4")


def test_the_tables_from_returns_on_each_seed(tmp_path, cli):
    (tmp_path / "returns.csv").write_text(
        "wanted,unwanted,method,seed,base_wanted,edited_wanted,base_unwanted,edited_unwanted\n"
        "NA,007,published,0,100,90,40,10\nNA,007,published,1,104,80,60,20\nNA,007,published,2,500,,500,\n"
        "lost,pair,published,0,,,,\nNA,007,bisection,0,100,85,40,20\n"
    )
    write_edit_tables(read_returns([tmp_path / "returns.csv"]), tmp_path)
    published, bisection, guarded = (
        (tmp_path / f"edits_{method}.csv").read_text().splitlines()[1:]
        for method in ("published", "bisection", "guarded")
    )
    assert published == ["NA,007,102.00,2.83,85.00,7.07,50.00,14.14,15.00,7.07"]
    assert (bisection, guarded) == (["NA,007,100.00,,85.00,,40.00,,20.00,"], [])
    assert list(csv.reader((tmp_path / "tables" / "iip_table1.csv").read_text().splitlines()))[1][-1] == "-70.00"
    assert cli("tables", "edits_bisection.csv")["harmed"] == 1
    assert cli("tables", "edits_bisection.csv", "--floor", 0.8)["clean"] == 1
    assert cli("tables", "edits_bisection.csv", "--steps", 1000)["live"] == 0
    assert "floor" in cli("tables", "edits_bisection.csv", "--floor", 80, status=2)


def test_a_studys_own_floor_and_target_decide_the_counts_but_not_the_papers_claims(tmp_path, media, figures):
    criteria = Criteria.of(300, Guard(floor=0.8, target=0.7), Bisection())
    content = edits_shown(tmp_path, media, criteria, [(200, 170, 100, 72)], [(200, 150, 100, 10)])
    assert (content.metrics["bisection"]["clean"], content.metrics["bisection"]["harmed"]) == (1, 1)
    caption = block(content, "edit_counts").caption
    assert "floor of 80% and a target of 70%" in caption and "90%" not in caption
    assert "under 80% of the wanted return" in content.findings[0]
    assert content.claims["preserved"].ours.startswith("0 of 2")
    assert not EditOutcome(1, 1, 100, 100, Criteria(target=0.99)).clean


def test_thresholds_and_axes_scale_with_the_episode(tmp_path, media, figures):
    content = edits_shown(tmp_path, media, Criteria(50), [(30, 30, 3, 1), (np.nan,) * 4], [(20, 20, 2, 1)])
    assert [content.metrics["bisection"][key] for key in ("pairs", "live", "rollouts", "diverged")] == [2, 1, 14, 1]
    assert content.metrics["agent"]["competent"] == 1 and block(content, "edit_counts_competent").cells[0][1] == "1"
    assert all(50 < axes.get_xlim()[1] < 55 for axes in figures["iip_figure3"].axes)
    assert not any("300" in getattr(one, "caption", "") for one in content.front.blocks)
    files.write_json(tmp_path / "section.json", content)
    assert replace(files.read_as(tmp_path / "section.json", SectionContent), metrics=content.metrics) == content


def test_the_observers_confusion_leaves_out_diverged_episodes():
    posteriors = [[[0.9, 0.1], [0.6, 0.4]], [[0.3, 0.7], [np.nan, np.nan]]]
    found = confusion([Survey(0, ["a", "b"], [1, 1], one) for one in posteriors], [True, False])
    assert (found.counts.tolist(), found.right, found.judged) == ([[1, 1], [1, 0]], 1, 2)
    assert found.confidence == pytest.approx(0.8)


def test_an_audit_of_ones_own_prompts_shows_nothing_of_the_papers(tmp_path, media, figures):
    content = audit_section(tmp_path, [(made_up.audit("MountainCar-v0", {"a car": None}, constant=None), media)])
    assert not content.claims and not list(tmp_path.glob("tables/inferl*"))
    assert Params(audits=(AuditSettings("CartPole", ("a pole",)),)).papers == ["InfeRL"]
    assert (Params(pairs=Pairs()).papers, Params().papers) == (["IIP"], [])


def test_learning_curves_name_their_windows(tmp_path, media, figures):
    windows = [{}, {"window": Window(4)}, {"window": Window(4), "augmented": True}, {"reward": "constant"}]
    study_section(tmp_path, "s", "", [run for own in windows for run in trained(3, folder=media, **own)], [])
    named = [axes.get_title().split("\n")[1] for axes in figures["s_curves"].axes]
    assert named == ["window k = 1", "window k = 4", "window k = 4, augmented"]
    rows = (tmp_path / "figures" / "s_curves.csv").read_text().splitlines()
    assert "1,inferred,31200.00,10.00,0.00,20.00" in rows and "1,inferred,60000.00,100.00,100.00,100.00" in rows


def test_every_claim_states_its_bar():
    assert BARS.keys() == CLAIMS.keys()


@pytest.mark.parametrize(
    ("seeds", "named"),
    [([3], "seed 3"), ([1, 0], "seeds 0 and 1"), (range(5), "seeds 0–4"), ([7, 0, 2], "seeds 0, 2 and 7")],
)
def test_seeds_are_named(seeds, named):
    assert seed_list(seeds) == named


def test_a_term_is_linked_once_in_a_section_and_only_as_a_whole_word():
    glossary = PageGlossary()
    html = glossary.linked("<b>ViT-B/32</b> is uninformative, and a baseline; B, the published τ, B again")
    assert re.findall(r">([^<]*)</a>", html) == ["uninformative", "B", "published τ"] and "<b>" not in html
    assert [term.name for term in glossary.used()] == ["B", "published τ", "uninformative"]


@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6, width=32) | st.just(np.nan)] * 2), max_size=6))
def test_a_chart_puts_each_point_where_its_own_ticks_say(points):
    svg = ElementTree.fromstring(as_svg(Chart("<a> & b", "x", "y", [Series("s", points, "red", "dots")])))
    sound = [point for point in points if not np.isnan(point).any()]
    dots = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in svg.findall("{*}circle")][:-1]  # less the legend's
    assert len(dots) == len(sound) and svg.find("{*}text").text == "<a> & b"
    ticks = [text for text in svg.findall("{*}text") if text.get("font-size") == "11"]
    for axis, (place, anchor, shift) in enumerate([("x", None, 0), ("y", "end", 4)]):
        marks = sorted((float(t.text), float(t.get(place)) - shift) for t in ticks if t.get("text-anchor") == anchor)
        (low, start), (high, end) = marks[0], marks[-1]
        assert low < high and (end < start) == bool(axis)
        for point, dot in zip(sound, dots, strict=True):
            assert dot[axis] == pytest.approx(start + (end - start) * (point[axis] - low) / (high - low), abs=1)


def test_labels_of_crowded_points_do_not_overlap():
    figure, (axes,) = style.figure(size=(4.6, 3.6))
    axes.set(xlim=(-1.15, 1.3), ylim=(0, 200))
    style.label_points(figure, axes, {f"{number}†": (0.99, 10 + number % 3) for number in range(12)})
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
    assert len(boxes) == 12 and not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)
