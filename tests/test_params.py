import pytest
from conftest import ROOT, TWO_PAIRS

import intentlab
from intentlab.settings.editing import Guard
from intentlab.settings.params import load_params
from intentlab.workflow.checks import check_params

CLEAN = (ROOT / "params.yaml").read_text()


def load(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_params(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("tolerance: 0.1", "tolerance: 1e-01"),
        "---\n\n" + CLEAN,
        CLEAN.replace("version: 2", "version: '2'").replace("  plans: 8", "  plans: '8'"),
        CLEAN.replace("  size: 192\n  stride: 4", "  # size: 192"),
    ],
    ids=["mark", "crlf", "exponent", "document start", "quoted numbers", "an empty section"],
)
def test_a_file_as_editors_save_it_gives_the_same_settings(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tolerance:", "tolerence:", "unknown key 'bisection.tolerence'; the nearest valid choice is 'tolerance'"),
        ("\nguarded:", "\nGuarded:", "unknown key 'Guarded'; the nearest valid choice is 'guarded'"),
        (
            "contrast: a diagonal",
            "contrats: a diagonal",
            "prompts[4]: unknown key 'contrats'; the nearest valid choice is 'contrast'",
        ),
        ("floor: 0.9", "floor: 1.5", "guarded.floor is 1.5, but must be at most 1"),
        ("floor: 0.9", "floor: 0,9", "guarded.floor is '0,9'"),
        ("floor: 0.9", "floor: .nan", "guarded.floor is nan"),
        ("floor: 0.9", "floor: 0.9\n  floor: 0.8", 'duplicate key "floor"'),
        (
            "sampling: stream",
            "sampling: publish",
            "unknown pairs.sampling 'publish'; the nearest valid choice is 'published'",
        ),
        ("seeds: [0, 1, 2, 3, 4]", "seeds: [0, 0]", "0 is listed twice"),
        ("max_steps: 6,", "max_steps: 0,", "preset smoke: bisection.max_steps is 0, but must be at least 1"),
        ("  per_task: 3", "\tper_task: 3", "line 18: not valid YAML"),
        ("quickgelu/openai", "quickgleu/openai", "'ViT-B-32-quickgelu/openai'"),
        ("- a bowl of soup", "- " + "soup " * 80, "limit of 77 tokens"),
        ("start: null", "start: Fall", "walker takes none"),
        ("revision: null", "revision: 2026-13-01", "not valid YAML"),
        ("per_task: 3", "per_task: true", "pairs.per_task is True: a number is needed"),
        ("version: 2", "version:\xa02", "no-break spaces"),
        ("version: 2", "version: 3", "version is 3"),
        (
            "tasks: null",
            "tasks: [kneel, bwo, bow, jump-2]",
            "unknown walker task 'bwo'; the nearest valid choice is 'bow'",
        ),
        ("name: low_without_kneeling", "name: Low down", "name is 'Low down': a name has up to 40 lower-case letters"),
        ("per_task: 3", "per_task: 39", "must be at most 38"),
        ("env: Walker2d\n", "env: Walker2D\n", "'Walker2d'"),
        (
            "{env: CartPole, prompts: [*upright],",
            "{env: InvertedPendulum, prompts: [*upright], algos: [dqn],",
            "DQN needs discrete actions",
        ),
        ("episodes: 30\n  max_steps: 60", "episodes: 1000\n  max_steps: 1000", "the limit is 200000"),
        ("seed: 42", "seed: !!python/object/apply:os.getpid []", "not valid YAML"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, old, new, message):
    assert old in CLEAN
    (tmp_path / "params.yaml").write_text(CLEAN.replace(old, new, 1))
    with pytest.raises(intentlab.InputError) as caught:
        check_params(load_params(tmp_path / "params.yaml"))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
        + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20)),
        "m0: &m0 {x: 1}\n" + "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 40)),
        "cases: &itself [*itself]",
        "cases: " + "[" * 5000 + "]" * 5000,
    ],
    ids=["aliases", "merges", "a loop", "depth"],
)
def test_a_small_file_that_stands_for_a_huge_one_is_refused_before_it_is_built(tmp_path, text):
    with pytest.raises(intentlab.InputError, match="over 200,000 values or 30 levels"):
        load(tmp_path, text)


def test_one_range_serves_the_file_python_and_the_command(tmp_path, cli):
    with pytest.raises(intentlab.InputError) as in_file:
        load(tmp_path, "guarded: {rounds: 201}")
    with pytest.raises(intentlab.InputError) as in_python:
        intentlab.edit("kneel", "bow", rounds=201)
    messages = (
        str(in_file.value),
        str(in_python.value),
        cli("edit", "kneel", "--avoid", "bow", "--rounds", 201, status=2),
    )
    assert all(message.endswith("rounds is 201, but must be at most 200") for message in messages)


def test_a_section_that_is_left_out_has_its_defaults_and_a_part_is_not_asked_for(tmp_path):
    params = load(tmp_path, "guarded: {floor: 0.8}")
    assert params.guarded == Guard(floor=0.8, target=0.5) and params.evaluation.seeds == (0, 1, 2, 3, 4)
    assert not (params.pairs or params.cases or params.audits or params.studies or params.papers)


def test_a_case_may_avoid_one_goal_without_a_list(tmp_path):
    (path := tmp_path / "params.yaml").write_text("cases: [{name: low, wanted: move-ego-low-0-0, avoid: kneel}]")
    assert load_params(path).cases[0].avoid == ("kneel",)


def test_snakemake_gives_that_one_message_and_refuses_overrides(study):
    (study.folder / "params.yaml").write_text(f"{TWO_PAIRS}presets: {{smoke: }}")
    assert "takes only 'preset'" in study.run("snakemake", "--config", "seed=1", status=2)
    assert "nearest valid choice is 'smoke'" in study.run("snakemake", "--config", "preset=smok", status=2)
    left_out = study.run("snakemake", "editing", "audits", status=2)
    assert left_out.endswith("params.yaml asks for no part 'audits' in the preset default; the choices are editing\n")
    study.change("max_steps:", "tolerence:")
    output = study.run("snakemake", status=2)
    assert output.count("tolerence") == 1 and "Traceback" not in output
    assert not (study.folder / "data").exists()
