# Every stage in seconds, to check an installation. The policy learns nothing useful.
collect:
  episodes: 4
generator:
  max_updates: 12
  validation_frames: 64
  drills: {batch: 16, scenes: 1, poses: 8}
policy:
  steps: 80
  envs: 4
  batch_size: 8
  drills: {batch: 16, scenes: 1, poses: 8}
  sac: {batch_size: 16}
  ppo: {batch_size: 16, horizon: 5, epochs: 2}
  guidance:
    demonstration_steps: 300
evaluate:
  episodes: 2
