"""`why`, `verify` and `init`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from intentlab.cli.answer import Answer
from intentlab.errors import InputError
from intentlab.pipeline import template
from intentlab.pipeline import verify as verifying
from intentlab.pipeline.plan import make_plan
from intentlab.provenance import trace

SHOWN_A_RULE, SHOWN_PROBLEMS, SHOWN_CHARACTERS = 2, 40, 400


def why(options: Namespace) -> Answer:
    chain, lines = trace.why(Path(options.file)), [f"{options.file} comes from:"]
    totals, seen = Counter(record["rule"] for record in chain), Counter[str]()
    for record in chain:
        seen[rule := record["rule"]] += 1
        if seen[rule] <= SHOWN_A_RULE:
            inputs = ", ".join(
                f"{n} × {name}" for name, n in Counter(n.partition("/")[0] for n in record["inputs"]).items()
            )
            facts = trace.facts(record) | ({"inputs": inputs} if inputs else {})
            lines += ["", f"{rule}/{record['key']}" + f" ({seen[rule]} of {totals[rule]})" * (totals[rule] > 1)]
            lines += [
                f"  {label:11}{text[:SHOWN_CHARACTERS]}{'…' * (len(text) > SHOWN_CHARACTERS)}"
                for label, text in facts.items()
            ]
    return Answer(
        {"file": options.file, "chain": chain}, [*lines, "", f"--json gives all {len(chain)} records in full."]
    )


def verify(options: Namespace) -> Answer:
    if options.recompute < 0:
        raise InputError(f"--recompute takes a number of jobs, not {options.recompute}")
    with_data = [path.parent.name for path in sorted(Path().glob("data/*/records"))]
    presets = [options.preset] if options.preset else with_data or ["default"]
    results = [verifying.verify(make_plan(Path(), preset), options.recompute, options.seed) for preset in presets]
    lines = []
    for result in results:
        lines += [f"{p.kind}: {p.path}: {p.detail}" for p in result.problems[:SHOWN_PROBLEMS]]
        found = ", ".join(f"{n} {kind}" for kind, n in Counter(p.kind for p in result.problems).items()) or "all sound"
        lines.append(f"{result.preset}: {result.checked} results checked, {len(result.recomputed)} recomputed: {found}")
    problems = [problem for result in results for problem in result.problems]
    return Answer({"ok": not problems, "problems": problems, "presets": results}, lines, status=int(bool(problems)))


def init(options: Namespace) -> Answer:
    made = template.lay_out(Path(options.folder))
    hint = f"Laid out a study in {options.folder}. Edit params.yaml there, then run `snakemake` or `dvc repro`."
    return Answer({"folder": options.folder, "files": made}, [hint])
