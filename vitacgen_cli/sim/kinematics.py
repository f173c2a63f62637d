"""The UR5e's kinematics, in the controller's `base` frame, from the maker's DH table."""

import math

import numpy as np

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import compiled
from vitacgen_cli.core.triples import dot

DH_A = (0.0, -0.425, -0.3922, 0.0, 0.0, 0.0)
DH_D = (0.1625, 0.0, 0.0, 0.1333, 0.0997, 0.0996)
DH_ALPHA = (math.pi / 2, 0.0, 0.0, math.pi / 2, -math.pi / 2, 0.0)


@compiled
def forward(joints: Array) -> Array:
    """The DH frames (7 x 4 x 4) for six joint angles: the base first and the flange last."""
    frames = np.zeros((7, 4, 4))
    for i in range(4):
        frames[0, i, i] = 1
    for joint in range(6):
        cos, sin = math.cos(joints[joint]), math.sin(joints[joint])
        cos_twist, sin_twist = math.cos(DH_ALPHA[joint]), math.sin(DH_ALPHA[joint])
        old, new = frames[joint], frames[joint + 1]
        for i in range(4):
            x, y, z = (
                cos * old[i, 0] + sin * old[i, 1],
                cos * old[i, 1] - sin * old[i, 0],
                old[i, 2],
            )
            new[i, 0] = x
            new[i, 1] = cos_twist * y + sin_twist * z
            new[i, 2] = cos_twist * z - sin_twist * y
            new[i, 3] = old[i, 3] + DH_A[joint] * x + DH_D[joint] * z
    return frames


@compiled
def inverse(flange: Array, side: int) -> Array:
    """The elbow-up joint angles for a flange pose. Out of reach, the arm stretches towards it.

    Looking out from the base, the wrist is right of the forearm for `side` 1 and left of it for -1.
    """
    x, y, z = [(flange[0, i], flange[1, i], flange[2, i]) for i in range(3)]
    wrist = [flange[i, 3] - DH_D[5] * z[i] for i in range(3)]
    swing = math.acos(min(DH_D[3] / math.hypot(wrist[0], wrist[1]), 1.0))
    base = math.atan2(wrist[1], wrist[0]) + math.pi / 2 - side * swing
    # The shoulder, the elbow and the first wrist joint all turn about `across`.
    out, across = (math.cos(base), math.sin(base), 0.0), (math.sin(base), -math.cos(base), 0.0)
    wrist_2 = side * math.acos(min(max(dot(z, across), -1.0), 1.0))
    wrist_3 = math.atan2(-side * dot(y, across), side * dot(x, across))
    cos, sin = math.cos(wrist_3), math.sin(wrist_3)
    axis_out, axis_up = -sin * dot(x, out) - cos * dot(y, out), -sin * x[2] - cos * y[2]
    reach = wrist[0] * out[0] + wrist[1] * out[1] - DH_D[4] * axis_out
    rise = wrist[2] - DH_D[0] - DH_D[4] * axis_up
    upper, fore = DH_A[1], DH_A[2]
    bend = (reach**2 + rise**2 - upper**2 - fore**2) / (2 * upper * fore)
    elbow = -side * math.acos(min(max(bend, -1.0), 1.0))
    offset = math.atan2(fore * math.sin(elbow), upper + fore * math.cos(elbow))
    shoulder = math.atan2(rise, reach) - offset
    wrist_1 = math.atan2(axis_out, -axis_up) - shoulder - elbow
    joints = np.empty(6)
    for i, angle in enumerate((base, shoulder, elbow, wrist_1, wrist_2, wrist_3)):
        joints[i] = (angle + math.pi) % (2 * math.pi) - math.pi
    return joints
