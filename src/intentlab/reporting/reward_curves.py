"""The figure that `train` leaves: the true and the inferred return as learning goes on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from intentlab import files
from intentlab.reporting import style
from intentlab.training.results import Training

COLOURS = {"inferred": style.BLUE, "unrelated": style.RED, "constant": style.ORANGE, "true": style.GREEN}


def write_reward_curves(results: Mapping[str, Sequence[Training]], random_return: float, stem: Path) -> None:
    """Write a figure and its CSV. `results` holds the seeds of each reward, and each seed gets a line."""
    figure, (true, inferred) = style.figure(2)
    rows = []
    for reward, seeds in results.items():
        for result in seeds:
            steps, true_returns, inferred_returns = zip(*result.progress, strict=True)
            true.plot(steps, true_returns, color=COLOURS[reward], label=f"{reward} reward", alpha=0.8)
            if reward == "inferred":
                inferred.plot(steps, inferred_returns, color=COLOURS[reward], alpha=0.8)
            rows += [(reward, result.run.seed, *point) for point in result.progress]
    true.axhline(random_return, color=style.GREY, linestyle="--", label="random policy")
    true.set(xlabel="steps", ylabel="true return")
    inferred.set(xlabel="steps", ylabel="inferred return")
    style.shared_legend(figure)
    style.save(figure, stem)
    table = pd.DataFrame(rows, columns=["reward", "seed", "steps", "true_return", "inferred_return"])
    files.write_text(stem.with_suffix(".csv"), table.to_csv(index=False, lineterminator="\n"))
