# The method as published (Wu et al., 2025). It needs a GPU and days.
# `make pipeline RECIPE=paper` first trains the visual-tactile policy that collects its dataset.
observation:
  view: full
  size: 128
  touch_size: 128
  input: colour
  frames: 3
  frame_gap: 1
collect:
  episodes: 1000
  noise: 0
generator:
  network:
    coarse: [[64, 7, 1], [128, 4, 2], [256, 4, 2], [256, 4, 2]]
    heads: 8
    attention_skip: false
    locates: false
    refine: [[256, 7, 1], [512, 4, 2]]
    residual_blocks: 6
    decoder: [256, 128, 64, 32]
    output_kernel: 7
    norm: instance
  optimiser: &adam {kind: adam, rate: 1e-4, weight_decay: 0, anneal: false}
  drills: {batch: 0}
  epochs: 200
  max_updates: null
  batch_size: 64
  pixel_weight: 0
  perceptual_weight: 1
policy:
  network:
    rgb: &nature [[32, 8, 4], [64, 4, 2], [64, 3, 1]]
    touch: *nature
    norm: none
    heads: 8
    attention_skip: false
    hidden: 512
    features: 512
    memory: false
    course: [64, 64]
    head: [256, 256]
  contrastive: {kind: moco, weight: 1, temperature: 0.1, momentum: 0.99, size: 128}
  guidance: {teacher_weight: 0, privileged_critic: false, demonstration_steps: 0}
  drills: {batch: 0}
  optimiser: *adam
  sac:
    actor_rate: 1e-4
    critic_rate: 1e-4
    batch_size: 64
    initial_temperature: 1
    target_entropy: -2
    noise: 0
  ppo: {actor_rate: 1e-4, critic_rate: 1e-4, batch_size: 64}
  steps: 1000000
  envs: 16
  batch_size: 64
  buffer_steps: 20000
