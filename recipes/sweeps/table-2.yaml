title: "Table II: pushing in simulation"
note: The paper's figures come from its authors' simulator, which is not this one.
recipe: study
seeds: [0, 1, 2]
rows:
  Visual: {policy.method: visual}
  Tactile: {policy.method: tactile}
  Visual and tactile: {policy.method: visual-tactile}
  ViTacGen: {policy.method: vitacgen}
  ViTacGen, true touch: {policy.method: vitacgen-touch}
evaluate:
  tiers: [standard, hard]
  thresholds_mm: [25, 40]
  episodes: 100
published:
  source: Paper
  threshold_mm: 25
  figures:
    - {row: Visual, object: tea-box, success_percent: 12.0, error_mm: 47.54, mean_steps: 335.93, mean_return: -155.73}
    - {row: Tactile, object: tea-box, success_percent: 11.0, error_mm: 50.62, mean_steps: 337.10, mean_return: -150.10}
    - {row: Visual and tactile, object: tea-box, success_percent: 13.0, error_mm: 50.02, mean_steps: 334.80, mean_return: -147.01}
    - {row: ViTacGen, object: tea-box, success_percent: 84.0, error_mm: 27.81, mean_steps: 267.24, mean_return: -84.35}
    - {row: "ViTacGen, true touch", object: tea-box, success_percent: 92.0, error_mm: 23.08, mean_steps: 268.57, mean_return: -44.83}
    - {row: Visual, object: meat-can, success_percent: 16.0, error_mm: 62.23, mean_steps: 330.02, mean_return: -169.27}
    - {row: Tactile, object: meat-can, success_percent: 25.0, error_mm: 53.77, mean_steps: 324.44, mean_return: -149.75}
    - {row: Visual and tactile, object: meat-can, success_percent: 30.0, error_mm: 53.75, mean_steps: 313.98, mean_return: -125.72}
    - {row: ViTacGen, object: meat-can, success_percent: 81.0, error_mm: 29.81, mean_steps: 250.90, mean_return: -88.19}
    - {row: "ViTacGen, true touch", object: meat-can, success_percent: 86.0, error_mm: 30.38, mean_steps: 251.66, mean_return: -44.49}
    - {row: Visual, object: mug, success_percent: 20.0, error_mm: 54.85, mean_steps: 328.78, mean_return: -112.65}
    - {row: Tactile, object: mug, success_percent: 31.0, error_mm: 47.19, mean_steps: 317.51, mean_return: -106.35}
    - {row: Visual and tactile, object: mug, success_percent: 38.0, error_mm: 42.83, mean_steps: 311.20, mean_return: -106.01}
    - {row: ViTacGen, object: mug, success_percent: 86.0, error_mm: 27.39, mean_steps: 266.03, mean_return: -41.53}
    - {row: "ViTacGen, true touch", object: mug, success_percent: 83.0, error_mm: 27.07, mean_steps: 270.99, mean_return: -34.92}
