# The budget of every run in the sweeps of sweeps/: one model for the three objects together,
# in six to seven minutes of one core with bfloat16, from collecting to the policy.
sim:
  objects: [tea-box, meat-can, mug]
collect:
  episodes: 300
generator:
  max_updates: 1000
  drills: {batch: 152, poses: 16}
policy:
  steps: 24000
  batch_size: 32
  drills: {batch: 160, scenes: 4, poses: 14}
