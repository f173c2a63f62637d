# What `make pretrained` runs: generated shapes, with everything varied widely.
sim:
  # A name that is listed more often is drawn more often.
  objects: [shapes, shapes, shapes, shapes, shapes, shapes, shapes, tea-box, tea-box, meat-can, mug]
  tier: wide
collect:
  episodes: 800
generator:
  max_updates: 10000
  batch_size: 32
  drills: {batch: 128, poses: 16}
policy:
  steps: 320000
  envs: 16
  batch_size: 32
  drills: {batch: 160, scenes: 4, poses: 14}
