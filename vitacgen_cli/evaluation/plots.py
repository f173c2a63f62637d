"""The report's figures, as PNG."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from vitacgen_cli.evaluation.results import Trial

Curves = Sequence[Mapping[str, float]]

_SHOWN_PATHS = 6
_PANELS = (
    ("generator", "Generated touch, validation PSNR (dB)", ("valid_psnr", "mean_image_psnr")),
    ("policy", "Success while exploring", ("success_rate",)),
    ("policy", "Policy losses", ("teacher_loss", "locate_loss", "critic_loss")),
)


def learning_curves(curves: Mapping[str, Curves]) -> bytes | None:
    panels = [panel for panel in _PANELS if curves.get(panel[0])]
    if not panels:
        return None
    figure = Figure((3.8 * len(panels), 2.9), layout="constrained")
    for axes, (kind, title, keys) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        for key in keys:
            lines = [line for line in curves[kind] if key in line]
            updates, values = [line["update"] for line in lines], [line[key] for line in lines]
            axes.plot(updates, values, ".-", markersize=3, label=key.replace("_", " "))
        axes.set(title=title, xlabel="update", yscale="log" if "loss" in title else "linear")
        axes.grid(alpha=0.3)
        axes.legend(fontsize=8)
    return png(figure)


def pushed_paths(trials: Sequence[Trial], threshold: float) -> bytes:
    """The first few pushes, not the best: the object's track over its waypoints."""
    shown = trials[:_SHOWN_PATHS]
    rows = -(-len(shown) // 3)
    figure = Figure((11.4, 2.3 * rows), layout="constrained")
    circle = 1000 * threshold * np.exp(1j * np.linspace(0, 2 * np.pi, 40))
    for index, trial in enumerate(shown):
        axes = figure.add_subplot(rows, 3, index + 1)
        for x, y in 1000 * trial.waypoints:
            axes.fill(x + circle.real, y + circle.imag, color="tab:green", alpha=0.08, linewidth=0)
        axes.plot(*1000 * trial.waypoints.T, "o", color="tab:green", markersize=3, label="target")
        axes.plot(1000 * trial.track.real, 1000 * trial.track.imag, "tab:red", label="pushed")
        verdict = {True: "success", False: "failure", None: "not measured"}[trial.success]
        error = "" if trial.final_error is None else f", {1000 * trial.final_error:.1f} mm"
        axes.set_title(f"Push {index + 1}: {verdict}{error}", fontsize=10)
        axes.set_aspect("equal", "datalim")
        axes.set(xlabel="x, mm", ylabel="y, mm")
    figure.axes[0].legend(fontsize=8)
    return png(figure)


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()
