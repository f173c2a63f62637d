title: "Table V: the fusion module"
note: The paper's figures come from its authors' simulator, which is not this one. It does not say which object they are for.
recipe: study
seeds: [0, 1, 2]
rows:
  Addition: {policy.fusion: add}
  Concatenation: {policy.fusion: concat}
  Attention: {policy.fusion: attention}
evaluate:
  tiers: [standard, hard]
  thresholds_mm: [40, 25]
  episodes: 100
published:
  source: Paper
  threshold_mm: 40
  figures:
    - {row: Addition, success_percent: 77.0, error_mm: 39.93, mean_steps: 265.01, mean_return: -70.00}
    - {row: Concatenation, success_percent: 90.0, error_mm: 36.37, mean_steps: 251.81, mean_return: -67.84}
    - {row: Attention, success_percent: 95.0, error_mm: 35.89, mean_steps: 247.82, mean_return: -66.92}
