title: "Table I: vision-to-touch generation"
note: The paper's figures come from its authors' simulator, which is not this one.
recipe: study
seeds: [0, 1, 2]
rows:
  VT-Gen:
evaluate:
  tiers: [standard, hard]
  pushing: false
  touch: {episodes: 100, lpips: vgg}
published:
  source: Paper
  figures:
    - {row: VT-Gen, object: tea-box, psnr: 30.75, ssim: 0.9482, lpips: 0.0101}
    - {row: VT-Gen, object: meat-can, psnr: 20.50, ssim: 0.8657, lpips: 0.0327}
    - {row: VT-Gen, object: mug, psnr: 20.25, ssim: 0.8222, lpips: 0.0417}
