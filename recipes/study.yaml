# The budget of every run in the sweeps of sweeps/: one model for the three objects together.
sim:
  objects: [tea-box, meat-can, mug]
collect:
  episodes: 300
policy:
  steps: 60000  # about six minutes of one core
