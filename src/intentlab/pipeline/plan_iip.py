"""The jobs that use the zero-shot agent: edits, cases and words."""

from functools import cached_property
from typing import Any

from intentlab import files
from intentlab.agents.load import agent_hashes, tasks_of
from intentlab.agents.sources import BUILT_IN
from intentlab.config.schema import Params
from intentlab.editing.pairs import sample_pairs
from intentlab.editing.seeds import reserved
from intentlab.errors import InputError, unknown
from intentlab.goals.names import TEXT, check_distinct, check_goal, image_path, is_visual
from intentlab.goals.pose_index import DEFAULT_POSES
from intentlab.pipeline.plan_inferl import PUBLISHED
from intentlab.pipeline.rules import job
from intentlab.provenance.jobs import Job
from intentlab.settings.editing import AgentSettings

PAIRS_PER_JOB, GUARDED_PER_JOB, MAX_PAIRS = 32, 4, 5000
Pair = tuple[str, str]


def _chunks(pairs: list[Pair], size: int) -> list[list[Pair]]:
    return [pairs[at : at + size] for at in range(0, len(pairs), size)]


class AgentPlan:
    def __init__(self, p: Params) -> None:
        self.p, self.source = p, AgentSettings(**p.agent.model_dump())
        self.named, self.seeds = tasks_of(self.source), sorted(p.evaluation.seeds)
        self.standard = self.named.standard
        self.body = self.named.owners[0]
        self.tasks = (p.pairs and p.pairs.tasks) or list(self.standard)
        self.agent = job("agent", {"source": self.source}, agent_hashes(self.source))
        self.guard = p.guarded and p.guarded.model_dump()
        self.bisection = p.bisection.model_dump(exclude={"search_seeds"})

    @cached_property
    def pose_index(self) -> Job:
        return job(
            "index_poses",
            {"poses": self.p.words.poses or DEFAULT_POSES, "clip": self.p.clip.model_dump()},
            agent=self.agent,
        )

    def _ships_index(self) -> bool:
        return False

    def _with_goals(self, rule: str, goals: list[str], params: dict[str, Any], seed: int = 0, **inputs: Any) -> Job:
        """A job that turns `goals` into rewards. CLIP and the pose index are part of it only if they need them."""
        for goal in goals:
            check_goal(self.named, goal)
        embedding = self.p.embedding.model_dump() | {"seed": seed if self.p.embedding.samples else 0}
        params, assets = params | {"embedding": embedding, "clip": None}, {}
        if any(map(is_visual, goals)):
            params["clip"] = self.p.clip.model_dump()
            assets = {str(path): files.sha256(path) for path in map(image_path, goals) if path}
            if self._ships_index():
                assets |= {name: files.sha256(BUILT_IN / name) for name in ("index.json", "index.safetensors")}
            else:
                inputs["index"] = self.pose_index
        return job(rule, params, assets, agent=self.agent, **inputs)

    def _embed(self, seed: int) -> Job:
        goals = list(dict.fromkeys([*self.standard, *self.tasks]))
        return self._with_goals("embed", goals, {"goals": goals}, seed)

    @cached_property
    def observer(self) -> Job | None:
        settings = self.p.observer
        if settings is None and self.guard and self.guard["objective"] == "observer":
            raise InputError("guarded.objective is 'observer', so observer cannot be null")
        return self._with_goals("fit_observer", [], settings.model_dump()) if settings else None

    def _pairs(self) -> list[Pair]:
        settings = self.p.pairs
        assert settings is not None
        if settings.per_task >= len(self.tasks):
            raise InputError(f"pairs.per_task is {settings.per_task}, but must be at most {len(self.tasks) - 1}")
        if len(self.tasks) * settings.per_task > MAX_PAIRS:
            raise InputError(
                f"pairs asks for {len(self.tasks) * settings.per_task} pairs, and the limit is {MAX_PAIRS}"
            )
        pairs = sample_pairs(self.tasks, settings.per_task, settings.seed, settings.sampling == "published")
        for wanted, unwanted in pairs:
            check_distinct(self.named, wanted, [unwanted])
        return pairs

    def _on_pairs(self, rule: str, pairs: list[Pair], params: dict[str, Any], **inputs: Any) -> Job:
        return self._with_goals(rule, [goal for pair in pairs for goal in pair], params | {"pairs": pairs}, **inputs)

    def _bisect(self, pairs: list[Pair], seeds: list[int]) -> Job:
        return self._on_pairs(
            "bisect", pairs, {"settings": self.bisection, "seeds": seeds}, vectors=list(map(self._embed, seeds))
        )

    def edit_section(self) -> Job:
        made: dict[str, list[Job]] = {name: [] for name in ("published", "held_out", "guarded", "evaluated", "films")}
        watcher = self.observer if self.guard and self.guard["objective"] == "observer" else None
        for pairs in _chunks(self._pairs(), PAIRS_PER_JOB):
            held_out = self._bisect(pairs, reserved("search", 0, self.p.bisection.search_seeds))
            batches = _chunks(pairs, GUARDED_PER_JOB) if self.guard else []
            guarded = [self._on_pairs("guard", some, {"guard": self.guard}, observer=watcher) for some in batches]
            edits: dict[str, Any] = {"held_out": held_out, "guarded": guarded}
            made["held_out"].append(held_out)
            made["guarded"] += guarded
            for seed in self.seeds:
                made["published"].append(self._bisect(pairs, [seed]))
                made["evaluated"].append(
                    self._on_pairs(
                        "evaluate", pairs, {"seed": seed}, vectors=self._embed(seed), observer=self.observer, **edits
                    )
                )
            filmed = {"pairs": pairs, "seed": self.seeds[0], "video": self.p.video.model_dump()}
            made["films"].append(job("film", filmed, agent=self.agent, vectors=self._embed(self.seeds[0]), **edits))
        surveys = [
            job("survey", {"seed": seed}, agent=self.agent, vectors=self._embed(seed), observer=self.observer)
            for seed in self.seeds
        ]
        assets = {"published": files.sha256(PUBLISHED / "iip_table6.csv")}
        return job("edit_section", {}, assets, agent=self.agent, surveys=surveys, **made)

    def case_section(self) -> Job:
        cases = []
        for case in self.p.cases:
            check_distinct(self.named, case.wanted, case.avoid)
            if case.method == "bisection" and len(case.avoid) > 1:
                raise InputError(f"the case {case.name}: bisection avoids one goal; use guarded for several")
            if case.method == "guarded" and self.guard is None:
                raise InputError(f"the case {case.name} is guarded, so guarded cannot be null")
            if case.judged_by not in (None, *self.standard):
                raise unknown(f"standard task in judged_by of {case.name}:", str(case.judged_by), self.standard)
            method = {"guard": self.guard} if case.method == "guarded" else {"bisection": self.p.bisection.model_dump()}
            settings = (
                case.model_dump(include={"wanted", "avoid"})
                | method
                | {"seeds": self.seeds, "video": self.p.video.model_dump()}
            )
            cases.append(self._with_goals("case", [case.wanted, *case.avoid], settings, observer=self.observer))
        return job(
            "case_section", {"cases": [case.model_dump() for case in self.p.cases]}, agent=self.agent, cases=cases
        )

    def word_section(self) -> Job:
        words, steered, audits = self.p.words, [], []
        for posture in words.postures:
            goals = [posture.task, *(TEXT + text for text in posture.tuning + posture.held_out)]
            steered.append(self._with_goals("steer", goals, posture.model_dump() | {"seeds": self.seeds}))
        for audit in words.audits:
            goals = [audit.truth, *(TEXT + text for text in audit.prompts)]
            audits.append(
                self._with_goals(
                    "audit_posture",
                    goals,
                    audit.model_dump()
                    | {"amount": self.p.collection.model_dump(include={"seed", "episodes", "segments"})},
                )
            )
        return job("word_section", {}, agent=self.agent, steered=steered, audits=audits)
