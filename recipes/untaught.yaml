# SAC from the reward alone: no teacher and no demonstrations.
policy:
  steps: 72000
  buffer_steps: 80000
  batch_size: 32
  drills: {batch: 160, scenes: 4, poses: 14}
  guidance: {teacher_weight: 0, demonstration_steps: 0}
  # One step moves the tool a millimetre, which changes the value too little to learn from.
  sac: {n_steps: 10, gamma: 0.98, tau: 0.02, updates: 2, actor_rate: 1e-3, target_entropy: -2, noise: 0.5}
