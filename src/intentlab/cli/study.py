"""The commands that work on a study: `why`, `verify`, `init`, `upgrade` and `stages`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from intentlab.cli.answer import Answer
from intentlab.errors import InputError
from intentlab.provenance import trace
from intentlab.provenance.describe import facts
from intentlab.provenance.layout import Layout
from intentlab.workflow import template

SHOWN_A_RULE, SHOWN_PROBLEMS, SHOWN_CHARACTERS = 2, 40, 600


def why(options: Namespace) -> Answer:
    chain, lines = trace.why(Path(options.file)), [f"{options.file} comes from:"]
    rules = {record.name: record.rule for record in chain}
    totals, seen = Counter(rules.values()), Counter[str]()
    for record in chain:
        seen[rule := record.rule] += 1
        if seen[rule] <= SHOWN_A_RULE:
            inputs = ", ".join(f"{count} × {name}" for name, count in Counter(map(rules.get, record.inputs)).items())
            lines += ["", record.name + f" ({seen[rule]} of {totals[rule]})" * (totals[rule] > 1)]
            lines += [
                f"  {label:11}{text[:SHOWN_CHARACTERS]}{'…' * (len(text) > SHOWN_CHARACTERS)}"
                for label, text in (facts(record) | ({"inputs": inputs} if inputs else {})).items()
            ]
    return Answer(
        {"file": options.file, "chain": chain}, [*lines, "", f"--json gives all {len(chain)} records in full."]
    )


def verify(options: Namespace) -> Answer:
    from intentlab.workflow import verify as verifying
    from intentlab.workflow.parse import parse_study

    if options.recompute < 0:
        raise InputError(f"--recompute takes a number of jobs, not {options.recompute}")
    with_data = sorted({path.parent.name for kind in ("records", "packs") for path in Path().glob(f"data/*/{kind}")})
    presets = [options.preset] if options.preset else with_data or ["default"]
    results = [verifying.verify(parse_study(preset), options.recompute, options.seed) for preset in presets]
    lines = []
    for result in results:
        lines += [f"{p.kind}: {p.path}: {p.detail}" for p in result.problems[:SHOWN_PROBLEMS]]
        found = ", ".join(f"{n} {kind}" for kind, n in Counter(p.kind for p in result.problems).items()) or "all sound"
        lines.append(f"{result.preset}: {result.checked} results checked, {len(result.recomputed)} recomputed: {found}")
    for result in results:
        if result.problems:
            lines.append(f"`snakemake --config preset={result.preset}` rebuilds what is stale, missing or altered.")
        elif (report := Layout(result.preset).report / "index.html").is_file():
            lines.append(f"Open {report}")
    problems = [problem for result in results for problem in result.problems]
    return Answer({"ok": not problems, "problems": problems, "presets": results}, lines, status=int(bool(problems)))


def init(options: Namespace) -> Answer:
    made = template.lay_out(Path(options.folder))
    settings = Path(options.folder) / "params.yaml"
    hint = f"Laid out a study, which `snakemake` builds in its folder. Its settings are in {settings}"
    return Answer({"folder": options.folder, "files": made}, [hint])


def upgrade(options: Namespace) -> Answer:
    changed = template.upgrade(Path(options.folder))
    lines = [
        f"replaced {name}, and kept the old one as {kept}" if kept else f"added {name}"
        for name, kept in changed.items()
    ]
    lines += [
        f"{path} is no longer included; move it to workflow/own" for path in template.left_out(Path(options.folder))
    ]
    lines += ["Rules that you added to those files now go in workflow/own/*.smk."] * any(changed.values())
    closing = "Run `snakemake` to build the study with the new rules." if changed else "The workflow is up to date."
    return Answer({"folder": options.folder, "files": changed}, [*lines, closing])


def stages(options: Namespace) -> Answer:
    from intentlab.workflow.parse import parse_study
    from intentlab.workflow.stages import stage_file, write_keys

    parts, path = write_keys(parse_study(options.preset)), stage_file(options.preset)
    summary = f"DVC now has a stage for each of these parts: {', '.join(parts)}. The stages are in {path}"
    return Answer({"file": path, "parts": parts}, [summary])
