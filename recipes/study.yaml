# The budget of every run in the sweeps of sweeps/: one model for the three objects together,
# in six to seven minutes of one core from collecting to the policy.
sim:
  objects: [tea-box, meat-can, mug]
collect:
  episodes: 300
generator:
  max_updates: 1000
policy:
  steps: 24000
