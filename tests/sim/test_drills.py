import numpy as np

from vitacgen_cli.observation.located import centre_in_tool_frame
from vitacgen_cli.observation.settings import ObservationSettings
from vitacgen_cli.sim.drills import Drills
from vitacgen_cli.sim.objects.settings import MeshSettings
from vitacgen_cli.sim.settings import SimSettings
from vitacgen_cli.task.scene import PAD_WIDTH


def test_a_mugs_labels_agree_with_its_geometry_and_its_touch():
    drills = Drills(SimSettings(), MeshSettings(), ObservationSettings()).batch(0, 5, 20)
    centres = np.array([centre_in_tool_frame(row) for row in drills["located"]])
    assert centres.imag.std() > 0.007
    # Two circles touch: the mug's, of radius 41 mm, and the pad's dome, of 60 mm.
    pressed = drills["touch"].any((1, 2, 3)) & (np.abs(centres.imag) < 0.012)
    assert pressed.sum() > 50
    np.testing.assert_allclose(np.abs(centres[pressed] + 0.06), 0.101, atol=0.001)
    profiles = drills["touch"][pressed].sum((1, 3), dtype=float)
    felt = profiles @ (15.5 - np.arange(32)) / profiles.sum(1) * PAD_WIDTH / 32
    np.testing.assert_allclose(felt, centres.imag[pressed] * 60 / 101, atol=0.0015)
