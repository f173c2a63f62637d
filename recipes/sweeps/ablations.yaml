title: One part switched off at a time
recipe: study
seeds: [0, 1, 2]
rows:
  ViTacGen:
  No generated touch: {policy.method: visual}
  No contrastive loss: {policy.contrastive.kind: none}
  No tool-centred view: {observation.view: full}
  No teacher:
    policy.guidance.teacher_weight: 0
    policy.guidance.demonstration_steps: 0
    # As in the `untaught` recipe.
    policy.sac: {n_steps: 10, gamma: 0.98, tau: 0.02, updates: 2, actor_rate: 1e-3, target_entropy: -2, noise: 0.5}
evaluate:
  tiers: [standard, hard]
  thresholds_mm: [25, 40]
  episodes: 100
