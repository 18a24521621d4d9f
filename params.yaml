# Every setting of the workflow. These are the `default` preset; `presets`, at the end, lays others over them.
# docs/params.md explains each key.
version: 1

agent:
  name: walker # or a hub name such as metamotivo-S-1, or a folder
  revision: null
  buffer: null
  xml: null
  start: Default

clip:
  model: ViT-B-32-quickgelu/openai
  sha256: e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31

pairs:
  tasks: null # the body's standard tasks
  per_task: 3
  seed: 42
  sampling: stream

embedding:
  weighting: softmax
  samples: null # all of the agent's inference states

bisection:
  target: 0.5
  tolerance: 0.1
  max_steps: 100
  lower: -1
  upper: 1
  search_seeds: 3

guarded:
  floor: 0.9
  target: 0.5
  rounds: 10
  confirmation_seeds: 10
  seed: 0
  objective: return

observer:
  plans: 8

evaluation:
  seeds: [0, 1, 2, 3, 4]

video:
  size: 192
  stride: 4

cases: []

words:
  poses: null # the index that ships with the walker
  postures: []
  audits: []

collection:
  seed: 0
  episodes: 30
  max_steps: 100
  segments: 96
  segment_length: 8
  teacher_rounds: 10

audits:
  - env: CartPole
    prompts:
      - keep the pole upright.
      - &upright The pole is nearly vertical (upright), and the cart is near the center.
      - The pole has fallen over, lying flat instead of upright.
      - a bowl of soup
      - &straight {text: a pole standing upright on a cart, contrast: a pole leaning over on a cart}
  - env: InvertedPendulum
    prompts:
      - keep the pole upright.
      - *upright
      - keep the pole downward.
      - a bowl of soup
      - {text: keep the pole upright., contrast: a diagonal stick}
  - env: Walker2d
    prompts:
      - &walking A robot walking upright steadily.
      - A two-legged robot walking steadily to the right in an upright posture.
      - A two-legged robot collapsed on the ground, lying sideways and not walking.
      - a bowl of soup
  - env: Ant
    prompts:
      - &balanced A four-legged robot walking and balanced.
      - An ant robot walking steadily forward, with coordinated motion.
      - A four-legged robot collapsed on the ground, lying flat and not walking.
      - a bowl of soup

training:
  seeds: [0, 1, 2, 3, 4]
  rollouts: 10
  scoring: surrogate
  scale: 1
  labelling:
    first: 600
    refit: 40
    budget: 840
    check: 100

studies:
  - name: published
    title: Training as published, where a failure ends the episode
    steps: 60000
    horizon: null
    goals:
      - &base {env: CartPole, prompts: [*upright], algos: [ppo, dqn], true_reward: true}
      - &pendulum {env: InvertedPendulum, prompts: [*upright], true_reward: true}
  - name: fixed_horizon
    title: Training at a fixed horizon, where only the prompt can teach
    steps: 60000
    horizon: 200
    goals:
      - {env: CartPole, prompts: [*straight]}

walker_training:
  seed: 0
  updates: 180000

presets:
  smoke:
    pairs:
      tasks: [move-ego-0-0, move-ego-0-1, move-ego-low-0-0, sitonground]
      per_task: 1
    bisection: {max_steps: 6, search_seeds: 1}
    guarded: {rounds: 1, confirmation_seeds: 4}
    observer: {plans: 4}
    evaluation: {seeds: [0, 1]}
    video: {size: 128, stride: 12}
    cases:
      - {name: stand_without_walking, wanted: move-ego-0-0, avoid: [move-ego-0-1]}
    words:
      poses: 48
      postures:
        - {task: sitonground, held_out: [a person sitting on the floor]}
      audits:
        - {truth: move-ego-0-0, prompts: [a person standing]}
    collection: {episodes: 4, max_steps: 30, segments: 16, segment_length: 4, teacher_rounds: 3}
    audits:
      - {env: CartPole, prompts: [keep the pole upright., *upright, "The pole has fallen over, lying flat instead of upright."]}
    training:
      seeds: [0]
      rollouts: 2
      labelling: {first: 48, refit: 8, budget: 72, check: 16}
    studies:
      - {name: published, title: Training as published, steps: 2048, horizon: null, goals: [*base]}

  paper:
    agent: {name: metamotivo-S-1}
    pairs: {sampling: published}
    embedding: {samples: 100000}
    guarded: null
    cases:
      - {name: jump_without_raised_arms, wanted: jump-2, avoid: [raisearms-h-h], method: bisection}
      - {name: jump_without_turning, wanted: jump-2, avoid: [rotate-y-5-0.8], method: bisection}
      - {name: low_walk_without_sitting, wanted: move-ego-low-0-2, avoid: [sitonground-v2], method: bisection}
      - {name: low_walk_without_low_arms, wanted: move-ego-low-0-2, avoid: [raisearms-l-l], method: bisection}
      - {name: run_without_sitting, wanted: move-ego-0-4, avoid: [sitonground-v2], method: bisection}
    words: {postures: [], audits: []}
    studies:
      - name: published
        title: The CartPoles and InvertedPendulum as published
        steps: 60000
        horizon: null
        goals:
          - *base
          - env: CartPole-FireWater
            algos: [ppo, dqn]
            prompts:
              - &fire A cart with an upright pole is positioned directly under a red and yellow fire icon, far away from the blue water droplet.
          - env: CartPole-MultiCue
            algos: [ppo, dqn]
            prompts:
              - *fire
              - The pole is upright and stable, with both the cart and pole positioned under the right umbrella, far from the fire and out of the rain.
          - *pendulum
      - name: monotonicity
        title: Does monotonicity predict what training reaches?
        steps: 40000
        horizon: 200
        seeds: [0, 1, 2]
        audited: true
        goals:
          - env: CartPole
            prompts:
              - keep the pole upright.
              - *upright
              - The pole has fallen over, lying flat instead of upright.
              - a bowl of soup
              - a vertical pole
              - a tilted pole
              - an upright stick balanced on a black box
              - *straight
              - {text: a pole leaning over on a cart, contrast: a pole standing upright on a cart}
              - {text: keep the pole upright., contrast: a fallen pole}
              - {text: an upright stick balanced on a black box, templates: true}
              - {text: a pole standing upright on a cart, baseline: a pole on a cart}
      - name: markov
        title: Does a windowed reward hurt DQN more than PPO?
        steps: 40000
        horizon: 200
        seeds: [0, 1, 2]
        windows: [{size: 1}, {size: 4}, {size: 4, augmented: true}] # at size 1 there is nothing to augment
        goals:
          - {env: CartPole, prompts: [*straight], algos: [ppo, dqn]}
      - name: conditioned
        title: A policy conditioned on the goal, tried on a new one
        steps: 60000
        horizon: null
        seeds: [0, 1, 2]
        tried_on: A cart with an upright pole stands below the flame.
        goals:
          - env: CartPole-FireWater
            prompts:
              - *fire
              - A cart with an upright pole is positioned directly under a blue water droplet, far away from the red and yellow fire icon.
      - &locomotion
        name: locomotion
        title: Walker2d and Ant as published, on one seed
        steps: 500000
        horizon: null
        seeds: [0]
        goals:
          - {env: Walker2d, prompts: [*walking], true_reward: true}
          - env: Ant
            prompts:
              - *balanced
              - A four-legged ant robot spinning rapidly in place, staying centered and balanced.
      - <<: *locomotion
        name: locomotion_all_seeds
        title: Walker2d and Ant as published, on five seeds
        seeds: null
