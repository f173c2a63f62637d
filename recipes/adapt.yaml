# Continues from the pretrained model, for a new object (--object) or camera (--rig).
sim:
  objects: [shapes]
  tier: wide
collect:
  episodes: 150
generator:
  init: pretrained
  max_updates: 400
  drills: {batch: 152, poses: 16}
  optimiser:
    rate: 5e-4
policy:
  init: pretrained
  steps: 30000
  batch_size: 32
  drills: {batch: 160, scenes: 4, poses: 14}
  optimiser:
    rate: 5e-4
