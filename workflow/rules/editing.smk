GOALS = (P.pairs and P.pairs.tasks) or TASKS.standard
COUNT = len(GOALS) * P.pairs.per_task if P.pairs else 0
COMPARED = P.pairs.compared(COUNT) if P.pairs else 0
BATCH, GUARDED_BATCH = 32, 4  # pairs a job
PUBLISHED_BATCHES, BATCHES = batches(f"1-{COUNT}", BATCH), batches(f"1-{COMPARED}", BATCH)
WITH_POSES = [POSES] * sees(GOALS)
EDITING_MB = AGENT_MB + 1200 + WORDS_MB * sees(GOALS)

PAIRED = behind_tasks(GOALS)
PAIRS = step("editing.sample_pairs", "editing", params=["pairs", "embedding"], after=[AGENT], hashes=PAIRED)


rule sample_pairs:
    """Draw a few unwanted goals for each wanted one, and the strong pairs on which the methods are compared."""
    input:
        agent=rules.agent.output.description,
    output:
        drawn=PAIRS / "pairs.csv",
        compared=PAIRS / "compared.csv",
        strong=PAIRS / "strong.json",
    resources:
        mem_mb=AGENT_MB + 1200 if P.pairs and P.pairs.strong else 500,
        runtime=30,
        gpu=AGENT_GPU,
    params:
        **PAIRS.params,
    script:
        STEP


EMBED = step(
    "editing.embed",
    "editing",
    params=["embedding", "pairs.tasks", "pairs.strong"],
    after=[AGENT, *WITH_POSES],
    hashes=PAIRED,
)


rule embed:
    """Equation 3 of the IIP paper: a task vector for each paired goal."""
    input:
        agent=rules.agent.output.description,
        pose_index=poses_for(GOALS),
    output:
        vectors=EMBED / "seed-{seed}/vectors.safetensors",
    resources:
        mem_mb=EDITING_MB,
        runtime=10,
        gpu=AGENT_GPU,
    params:
        **EMBED.params,
    script:
        STEP


BISECT = step("editing.bisect", "editing", params=["bisection"], after=[PAIRS, EMBED])


rule bisect:
    """Algorithm 1 as published: a search on one seed, scored on that same seed."""
    input:
        agent=rules.agent.output.description,
        pose_index=poses_for(GOALS),
        pairs=rules.sample_pairs.output.drawn,
        vectors=lambda wildcards: vectors_for(wildcards.seed),
    output:
        returns=BISECT / "seed-{seed}/pairs-{batch}/returns.csv",
        searches=BISECT / "seed-{seed}/pairs-{batch}/searches.json",
    resources:
        mem_mb=EDITING_MB,
        runtime=30,
        gpu=AGENT_GPU,
    params:
        **BISECT.params,
    script:
        STEP


HELD_OUT = step("editing.bisect_held_out", "editing", params=["bisection"], after=[PAIRS, EMBED])


rule bisect_held_out:
    """Algorithm 1 on seeds of its own, so that the evaluation seeds are new to it."""
    input:
        agent=rules.agent.output.description,
        pose_index=poses_for(GOALS),
        pairs=rules.sample_pairs.output.compared,
        vectors=[vectors_for(seed) for seed in reserved("search", 0, P.bisection.search_seeds)],
    output:
        searches=HELD_OUT / "pairs-{batch}/searches.json",
    resources:
        mem_mb=EDITING_MB,
        runtime=30,
        gpu=AGENT_GPU,
    params:
        **HELD_OUT.params,
    script:
        STEP


OBSERVED = bool(P.guarded) and P.guarded.objective == "observer"
GUARD = step(
    "editing.guard",
    "editing",
    params=["guarded", "embedding"],
    after=[PAIRS, *WITH_POSES, *[OBSERVER] * OBSERVED],
    hashes=PAIRED,
)


rule guard:
    """The guarded search, and its ablations."""
    input:
        agent=rules.agent.output.description,
        pose_index=poses_for(GOALS),
        pairs=rules.sample_pairs.output.compared,
        plans=PLANS if OBSERVED else [],
    output:
        searches=GUARD / "pairs-{batch}/searches.json",
    resources:
        mem_mb=EDITING_MB,
        runtime=30,
        gpu=AGENT_GPU,
    params:
        **GUARD.params,
    script:
        STEP


EVALUATE = step(
    "evaluation.evaluate", "editing", params=["embedding"], after=[HELD_OUT, GUARD, OBSERVER], hashes=STANDARD
)


rule evaluate:
    """Score the edits on one seed that no search saw."""
    input:
        agent=rules.agent.output.description,
        pose_index=poses_for(GOALS),
        plans=PLANS,
        vectors=lambda wildcards: vectors_for(wildcards.seed),
        held_out=rules.bisect_held_out.output.searches,
        guarded=lambda wildcards: guarded_searches(wildcards.batch),
    output:
        returns=EVALUATE / "seed-{seed}/pairs-{batch}/returns.csv",
        explained=EVALUATE / "seed-{seed}/pairs-{batch}/explained.json",
        episodes=EVALUATE / "seed-{seed}/pairs-{batch}/episodes.safetensors",
    resources:
        mem_mb=EDITING_MB,
        runtime=10,
        gpu=AGENT_GPU,
    params:
        **EVALUATE.params,
    script:
        STEP


FILM = step("evaluation.film", "editing", params=["video"], after=[EVALUATE])


rule film:
    """Videos of the very episodes that were scored."""
    input:
        agent=rules.agent.output.description,
        episodes=rules.evaluate.output.episodes,
    output:
        videos=FILM / "seed-{seed}/pairs-{batch}/videos.json",
    resources:
        mem_mb=AGENT_MB + 1000,
        runtime=15,
    params:
        **FILM.params,
    script:
        STEP


SURVEY = step("evaluation.survey", "editing", params=["embedding"], after=[AGENT, OBSERVER], hashes=STANDARD)


rule survey:
    """Embed and roll out every standard task, and show it to the observer."""
    input:
        agent=rules.agent.output.description,
        plans=PLANS,
    output:
        returns=SURVEY / "seed-{seed}/survey.json",
    resources:
        mem_mb=AGENT_MB + 1200,
        runtime=15,
        gpu=AGENT_GPU,
    params:
        **SURVEY.params,
    script:
        STEP


TABLES = step("tables.tables", "editing", params=["evaluation"], after=[BISECT, EVALUATE])


rule tables:
    """Every pair's returns on every seed, their means, and the IIP paper's tables."""
    input:
        agent=rules.agent.output.description,
        published=expand(rules.bisect.output.returns, seed=SEEDS, batch=PUBLISHED_BATCHES),
        evaluated=expand(rules.evaluate.output.returns, seed=SEEDS, batch=BATCHES),
    output:
        returns=TABLES / "returns.csv",
    resources:
        mem_mb=500,
        runtime=5,
    params:
        **TABLES.params,
    script:
        STEP
