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
evaluate:
  tiers: [standard, hard]
  thresholds_mm: [25, 40]
  episodes: 100
