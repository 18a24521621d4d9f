"""From sentences to plans of named tasks. No sentence here is a held-out one of the benchmark."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intentlab.api import workbench
from intentlab.bodies.humanoid.tasks import TASKS as HUMANOID
from intentlab.bodies.walker.tasks import TASKS as WALKER
from intentlab.language import sentences
from intentlab.language.matching import Matcher
from intentlab.language.reader import read
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.tasks.plans import Step, parse_plan
from intentlab.vision import hub


@pytest.fixture(scope="module")
def plan(walker):
    goals = workbench.goals_of(walker, DEFAULT_MODEL, Embedding())
    return lambda sentence, wanted=True: goals.plan(f"text:{sentence}", wanted)


def test_the_sentence_encoder_matches_transformers():
    import torch
    from transformers import AutoModel, PreTrainedTokenizerFast

    texts = ["A man kneels.", "run", "Café, 猫 and a much longer sentence"]
    ours, folder = sentences.embed(texts), hub.fetch(sentences.REPOSITORY, "config.json").parent
    model = AutoModel.from_pretrained(folder, use_kernels=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    with torch.no_grad():
        theirs = torch.cat([model(**tokenizer(text, return_tensors="pt"))[0].mean(dim=1) for text in texts])
    np.testing.assert_allclose(ours, torch.nn.functional.normalize(theirs), atol=1e-5)


@pytest.mark.parametrize(
    ("sentence", "reading"),
    [
        ("a person running", "move-ego-0-3"),
        ("A kneeling woman.", "kneel"),
        ("someone lying on their stomach", "lieonground-down"),
        ("walk backwards slowly", "move-ego-180-0.5"),
        ("walk at a normal pace", "move-ego-0-1"),
        ("walk at 5.4 km/h", "move-ego-0-1.5"),
        ("raise a leg to 80 cm", "raiseleg-0.8"),
        ("crouch and walk forward", "move-ego-low-0-1"),
        ("lie on your back and lift both legs", "legsup"),
        ("stand and raise one leg", "move-ego-0-0*raiseleg-0.6"),
        ("bow while walking", "bow~dont_move*move-ego-0-1~stand_reward"),
        ("sit on the ground", "sitonground"),
        ("get on your hands and knees", "crawl-0.4-0-d"),
        ("stand on one foot", "raiseleg-0.6"),
        ("stand with one foot raised", "raiseleg-0.6"),
        ("spread your legs as far as you can", "split-1"),
        ("sit down and lie down", "sitonground then lieonground-up"),
        ("sit down and stand up", "sitonground then move-ego-0-0"),
        ("After kneeling, bow.", "kneel then bow"),
        ("run forward then backward", "move-ego-0-3 then move-ego-180-3"),
        ("crouch, don't kneel", "move-ego-low-0-0 without kneel"),
        ("lie down, but not on your back", "lieonground-down without lieonground-up"),
        ("a soldier advancing in a low crouch", "move-ego-low-0-1"),
        ("a person who is not standing", "lieonground-up without move-ego-0-0"),
        ("don't stop running", "move-ego-0-3"),
        ("walk without stopping", "move-ego-0-1"),
        ("do not sit", "move-ego-0-0 without sitonground"),
        ("walk without kneeling", "move-ego-0-1 without kneel~dont_move"),
        ("walk without using your arms", "move-ego-0-1"),
        ("a person curled up in a ball", "looks:a person curled up in a ball"),
    ],
)
def test_a_sentence_is_read_as_a_name_that_can_be_given_back(sentence, reading, plan):
    assert (str(plan(sentence)), plan(sentence).doubts) == (reading, ())
    assert parse_plan(reading, WALKER.also_of("walker").knows) == plan(sentence)


@pytest.mark.parametrize(
    ("sentence", "reading", "doubt"),
    [
        ("a person waving hello", "", "its arms and head do not move"),
        ("run forward, bearing to the left", "move-ego-0-3", "only forward and backward"),
        ("walk and wave", "move-ego-0-1", "its arms and head do not move"),
        ("walk and divide by zero", "move-ego-0-1", "was not understood"),
        ("walk forward three steps", "move-ego-0-1", "'three steps' is left out"),
        ("walk on your knees", "", "it has no such gait"),
        ("walk sideways", "", "only forward and backward"),
        ("jog on the spot", "move-ego-0-2", "may be misread"),
        ("sit on your hands", "sitonground", "with 'hands' was not understood"),
        ("a person", "", "no action"),
        ("kneel without kneeling", "", "both to ask for kneel and to forbid it"),
    ],
)
def test_what_is_left_out_is_said(sentence, reading, doubt, plan):
    assert str(plan(sentence)) == reading and doubt in " ".join(plan(sentence).doubts)


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("bend at the hips", "bow"),
        ("she is seated on the floor, legs outstretched", "sitonground"),
        ("lie down facing the sky", "lieonground-up"),
        ("a man lying with his face to the floor", "lieonground-down"),
        ("stand on your right foot", "raiseleg-0.6"),
        ("walk lazily", "move-ego-0-0.5"),
        ("she walks at a snail's pace", "move-ego-0-0.5"),
    ],
)
def test_a_sentence_that_shares_its_words_with_another_task_is_read_rightly_or_doubted(sentence, meant, plan):
    assert str(plan(sentence)) == meant or "may be misread" in " ".join(plan(sentence).doubts)


@pytest.mark.parametrize("task", [b.name() for b in WALKER.vocabulary.behaviours if not b.moves])
def test_the_words_in_which_a_posture_is_reported_ask_for_it(task, plan):
    assert str(plan(WALKER.describe(task))) == task


def test_a_sentence_for_pictures_keeps_its_own_without():
    found = parse_plan("looks:a man without shoes without kneel then bow", WALKER.also_of("walker").knows)
    assert found.steps == (Step("looks:a man without shoes", ("kneel",)), Step("bow"))


def test_an_unwanted_posture_counts_while_the_body_moves(plan):
    assert str(plan("a person kneeling", wanted=False)) == "kneel~dont_move"


JUMBLE = "walk sit wave kneel soup slowly back not without then and while after before but or , ; 2 m/s { *"


@pytest.fixture(scope="module")
def matcher():
    return Matcher(WALKER.vocabulary)


@given(st.lists(st.sampled_from(JUMBLE.split()), min_size=1, max_size=9))
def test_any_jumble_is_read_as_goals_that_exist(matcher, words):
    found = read(" ".join(words), matcher, lambda names: np.ones((1, len(names))))
    assert found.steps or found.doubts
    assert all(name.startswith("looks:") or WALKER.parse(name) for name in found.names)


@pytest.mark.parametrize("tasks", [WALKER, HUMANOID])
def test_every_task_and_term_is_described_and_every_behaviour_is_a_task(tasks):
    assert list(tasks.descriptions) == list(tasks.own)
    assert all(tasks.describe_term(term) for name in tasks.own for term in tasks.parse(name).terms)
    for behaviour in tasks.vocabulary.behaviours:
        changes = [{field: value} for field, detail in behaviour.details.items() for value in detail.phrases]
        for name in (behaviour.name(**change) for change in [{}, *changes]):
            assert tasks.parse(f"{name}~{behaviour.yields}" if behaviour.yields else name).terms
    assert all(tasks.parse(name).description for name in tasks.vocabulary.photographed)


def test_the_humanoid_has_words_of_its_own():
    matcher = Matcher(HUMANOID.vocabulary)
    for sentence, name in (("raise your left hand", "raisearms-h-l"), ("walk to the right", "move-ego--90-1")):
        assert str(read(sentence, matcher, np.ones)) == name
