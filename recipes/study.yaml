# The budget of every run in the sweeps of sweeps/: one model for the three objects together.
sim:
  objects: [tea-box, meat-can, mug]
