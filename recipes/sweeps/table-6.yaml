title: "Table VI: the contrastive loss"
note: The paper's figures come from its authors' simulator, which is not this one. It does not say which object they are for.
recipe: study
seeds: [0, 1, 2]
rows:
  SimCLR: {policy.contrastive.kind: simclr}
  MoCo: {policy.contrastive.kind: moco}
evaluate:
  tiers: [standard, hard]
  thresholds_mm: [40, 25]
  episodes: 100
published:
  source: Paper
  threshold_mm: 40
  figures:
    - {row: SimCLR, success_percent: 89.0, error_mm: 37.58, mean_steps: 251.97, mean_return: -70.03}
    - {row: MoCo, success_percent: 95.0, error_mm: 35.89, mean_steps: 247.82, mean_return: -66.92}
