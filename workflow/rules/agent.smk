STANDARD = behind_tasks(TASKS.standard)
AGENT = step("agents.agent", "agent", params=["agent"], hashes=agent_hashes(P.agent))


rule agent:
    """Find the agent, and record the hashes of its weights."""
    output:
        description=AGENT / "agent.json",
    resources:
        mem_mb=AGENT_MB,
        runtime=30,
    params:
        **AGENT.params,
    script:
        STEP


POSES = step(
    "agents.index_poses",
    "agent",
    params=["words.clip", "words.poses", "words.descriptions"],
    after=[AGENT],
    hashes=registry.encoder_hashes(P.words.clip.model),
)


rule index_poses:
    """Encode a varied set of the agent's poses, by which sentences and images become goals."""
    input:
        agent=rules.agent.output.description,
    output:
        pose_index=POSES / "index.json",
    resources:
        mem_mb=AGENT_MB + WORDS_MB,
        runtime=10,
        gpu=study.gpu,
    params:
        **POSES.params,
    script:
        STEP


OBSERVER = step("agents.fit_observer", "agent", params=["observer", "embedding"], after=[AGENT], hashes=STANDARD)


rule fit_observer:
    """Plan for each standard task, as the observer's model of it."""
    input:
        agent=rules.agent.output.description,
    output:
        plans=OBSERVER / "plans.safetensors",
    resources:
        mem_mb=AGENT_MB + 1000,
        runtime=15,
        gpu=AGENT_GPU,
    params:
        **OBSERVER.params,
    script:
        STEP


PLANS = rules.fit_observer.output.plans if P.observer else []
WALKER = step("walker.train_walker", "walker", params=["walker_training"])


rule train_walker:
    """Train the built-in agent. Only the target `walker` asks for it."""
    output:
        description=WALKER / "agent.json",
    resources:
        mem_mb=2000,
        runtime=240,
    params:
        **WALKER.params,
    script:
        STEP
