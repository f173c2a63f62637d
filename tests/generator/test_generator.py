import math

import cv2
import numpy as np
import pytest
import torch
from torch import nn

from vitacgen_cli.commands.recipe import Choices
from vitacgen_cli.core.errors import RunError
from vitacgen_cli.dataset.reader import Dataset
from vitacgen_cli.dataset.windows import Windows
from vitacgen_cli.generator import training
from vitacgen_cli.generator.network import VTGen
from vitacgen_cli.generator.quality import Quality, lpips_distances, lpips_network
from vitacgen_cli.generator.settings import GeneratorSettings
from vitacgen_cli.generator.vgg import PerceptualLoss, vgg16_features
from vitacgen_cli.learning.layers import parameter_count
from vitacgen_cli.learning.loop import TrainingLoop
from vitacgen_cli.observation.context import CONTEXT_SIZE
from vitacgen_cli.observation.settings import ObservationSettings


def test_the_papers_network_has_its_parameter_count_and_sees_its_input():
    torch.manual_seed(0)
    recipe = Choices("paper").resolve()
    network = VTGen(recipe.generator.network, recipe.observation)
    assert parameter_count(network) == 38_467_681
    features = []
    network.refine.register_forward_hook(lambda _, __, output: features.extend(output.float()))
    frames = np.stack([np.resize(255 * blobs(seed), (3, 3, 128, 128)).T for seed in (0, 1)])
    touch = network.generate(frames.astype(np.uint8), np.zeros((2, CONTEXT_SIZE), np.float32))
    assert touch.shape == (2, 128, 128, 1)
    assert (features[0] - features[1]).std() > 0.2


def test_the_perceptual_loss_follows_equation_8():
    torch.manual_seed(0)
    phi = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU())
    generated, true = torch.rand(2, 2, 1, 8, 8)

    def features(depth):
        scales = zip((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), strict=True)
        return phi(torch.cat([(depth - mean) / std for mean, std in scales], 1))

    expected = ((features(generated) - features(true)) ** 2).mean()
    torch.testing.assert_close(PerceptualLoss(phi)(generated, true), expected, rtol=0.02, atol=0)


def test_psnr_is_pooled_and_ssim_matches_a_worked_value():
    quality, true = Quality(), np.full((1, 32, 32, 1), 0.5)
    quality.add(true + 0.2, true)
    quality.add(true, true)
    flat_ssim = (2 * 0.7 * 0.5 + 1e-4) / (0.7**2 + 0.5**2 + 1e-4)
    expected = {"psnr": -10 * np.log10(0.02), "ssim": (flat_ssim + 1) / 2}
    assert quality.figures() == pytest.approx(expected, rel=1e-3)


def blobs(seed):
    noise = np.random.default_rng(seed).random((8, 8), np.float32)
    return cv2.resize(noise, (128, 128), interpolation=cv2.INTER_CUBIC).clip(0, 1)


def test_ssim_follows_wang_et_al():
    def local(image):
        return cv2.GaussianBlur(image.astype(float), (11, 11), 1.5)[5:-5, 5:-5]

    a, quality = blobs(0), Quality()
    b = 0.6 * a + 0.4 * blobs(1)
    means, squares = local(a) * local(b), local(a) ** 2 + local(b) ** 2
    structure = (2 * (local(a * b) - means) + 0.03**2) / (local(a * a + b * b) - squares + 0.03**2)
    expected = ((2 * means + 0.01**2) / (squares + 0.01**2) * structure).mean()
    quality.add(a[None, ..., None], b[None, ..., None])
    assert quality.figures()["ssim"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
def test_lpips_follows_zhang_et_al_on_imagenet_weights():
    try:
        vgg, metric = vgg16_features(), lpips_network("vgg")
    except RunError as error:
        pytest.skip(str(error))
    a, b = blobs(0), blobs(1)
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    x, expected = (torch.tensor(np.stack([a, b]))[:, None] - mean) / deviation, 0
    for start, end, linear in zip((0, 4, 9, 16, 23), (4, 9, 16, 23, 30), metric.lins, strict=True):
        x = vgg[start:end](x)
        first, second = nn.functional.normalize(x)
        expected += (linear.model[-1].weight[0] * (first - second) ** 2).sum(0).mean().item()
    assert expected > 0.1
    distances = lpips_distances(metric, a[None, ..., None], np.stack([b, a])[..., None])
    assert distances == pytest.approx([expected, 0], rel=1e-3, abs=1e-6)


def train(folder, log_folder, updates):
    torch.manual_seed(0)
    settings, shown = GeneratorSettings(max_updates=updates, batch_size=16), ObservationSettings()
    windows = Windows([Dataset(folder / "data/mug.h5")], "test", shown)
    network, loop = VTGen(settings.network, shown), TrainingLoop(log_folder, 0, math.inf, print)
    scores = training.GeneratorTraining(network, windows, windows, None, settings, 0).run(loop)
    return network, scores


def test_it_can_learn_an_episode(chain, tmp_path):
    _, scores = train(chain[0], tmp_path, 250)
    assert scores["valid_psnr"] > scores["mean_image_psnr"] + 2


def test_the_best_validated_weights_are_kept(chain, tmp_path, monkeypatch):
    scores, seen = iter([1.0, 3.0, 2.0]), []

    def validate(network, batches):
        seen.append(network.embedding.detach().clone())
        return next(scores)

    monkeypatch.setattr(training, "_validate", validate)
    network, _ = train(chain[0], tmp_path, 3)
    assert [torch.equal(network.embedding, weights) for weights in seen] == [False, True, False]
