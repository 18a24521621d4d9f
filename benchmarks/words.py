"""How often steering in words is right. The labels beside this file are model-labelled.

python benchmarks/words.py requests params.yaml       (or benchmarks/tuning_requests.yaml, without building a report)
python benchmarks/words.py motions ANNOTATIONS.json   (datasets/annotations/kitml/annotations.json of Mathux/TMR)
python benchmarks/words.py photographs EXERCISES      (the folder exercises/ of yuhonas/free-exercise-db)
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path

import intentlab
from intentlab.analysis.words import GOOD_SHARE, count_passes, steer
from intentlab.api import workbench
from intentlab.settings.editing import Embedding, Evaluation, Phrasings, Trial
from intentlab.settings.encoders import STEERING_MODEL
from intentlab.settings.params import load_params


def labels(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(name).read_text().splitlines()))


def requests(params: Path) -> Counter:
    p = load_params(params)
    goals, steered = workbench.goals_of(intentlab.load_agent(), p.words.clip.model, p.embedding), []
    for trial in p.words.trials:
        steered.append(steer(goals, trial, p.evaluation.seeds)[0])
        for tried in (sentence for sentence in steered[-1].sentences if not sentence.passes):
            outcome = "fails silently" if tried.achieved else "fails and says so"
            print(f"{outcome}: {tried.text!r} was read as {tried.understanding.reading!r}: {tried.did}", flush=True)
    counts = {f"{kind}, {split}": vars(n) for kind, own in count_passes(steered).items() for split, n in own.items()}
    return Counter({f"{kind}: {what}": count for kind, own in counts.items() for what, count in own.items()})


def motions(annotations: Path) -> Counter:
    """A seeded sample of the KIT Motion-Language Dataset's descriptions. One with no task is beyond the walker."""
    texts = {
        a["seg_id"]: a["text"] for clip in json.loads(annotations.read_text()).values() for a in clip["annotations"]
    }
    goals, counts = workbench.goals_of(intentlab.load_agent(), STEERING_MODEL, Embedding()), Counter()
    for row in labels("kit_motions.csv"):
        asked = Phrasings(row["task"] or None, held_out=(texts[row["segment"]],))
        (tried,) = steer(goals, Trial("motions" if row["task"] else "impossible", asked), Evaluation.seeds)[0].sentences
        outcome = "passes" if tried.passes else "fails silently" if tried.achieved else "fails and says so"
        counts[f"{'possible' if row['task'] else 'beyond the walker'}: {outcome}"] += 1
        print(f"{outcome}: {tried.text!r} was read as {tried.understanding.reading!r}", flush=True)
    return counts


def photographs(exercises: Path) -> Counter:
    """A photograph is met if the agent earns the usual share on one of its fair readings."""
    rows, counts = labels("photographs.csv"), Counter()
    tasks = {task for row in rows for task in row["fair_readings"].split()}
    best = {task: intentlab.rollout(task).returns[task] for task in tasks}
    for row in rows:
        result = intentlab.rollout(f"image:{exercises / row['photograph']}")
        understood, fair = result.understood[result.goal], row["fair_readings"].split()
        met = understood.matched and any(result.returns[task] >= GOOD_SHARE * best[task] for task in fair)
        outcome = "met" if met else "silently wrong" if result.achieved else "declined"
        counts[f"{'the body can take it' if row['can_take'] == 'yes' else 'it cannot'}: {outcome}"] += 1
        print(f"{outcome}: {row['photograph']} was read as {understood.reading!r}", flush=True)
    return counts


if __name__ == "__main__":
    counted = {"requests": requests, "motions": motions, "photographs": photographs}[sys.argv[1]](Path(sys.argv[2]))
    print(*(f"{count:3} {outcome}" for outcome, count in sorted(counted.items())), sep="\n")
