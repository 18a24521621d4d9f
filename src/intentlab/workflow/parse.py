"""Reading a study's Snakefile from outside a run."""

import io
from contextlib import redirect_stdout
from pathlib import Path

from snakemake.api import SnakemakeApi
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings

from intentlab.errors import InputError
from intentlab.settings.params import load_params
from intentlab.workflow.checks import check_params
from intentlab.workflow.study import PARAMS, Study


def parse_study(preset: str) -> Study:
    """The study in the current folder, with the steps and parts that its rules declare."""
    if not Path("Snakefile").is_file():
        raise InputError("there is no Snakefile here; run this in a study's folder")
    check_params(load_params(PARAMS, preset))  # within the Snakefile, a mistake would end the process
    with SnakemakeApi(OutputSettings(quiet={Quietness.ALL}, dryrun=True)) as api, redirect_stdout(io.StringIO()):
        api.workflow(ResourceSettings(cores=1), ConfigSettings(config={"preset": preset})).list_rules(only_targets=True)
    return Study.last_parsed
