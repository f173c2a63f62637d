"""What a rig file holds. Lengths are in millimetres, as on the pendant."""

import math
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.geometry import upright
from vitacgen_cli.core.settings import Settings
from vitacgen_cli.real.poses import from_vector, to_vector
from vitacgen_cli.task.scene import TOOL_HEIGHT, WORKSPACE_X, WORKSPACE_Y

FORMAT_VERSION = 1

_START_REACH_MM = (200, 850)  # between the UR5e's own base and its reach
_SERIAL_DIGITS = 12
_LIKE_METRES = 3  # no tool, workspace or distance to a camera is this few millimetres


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("give the lower bound first.")
    if span[1] - span[0] < _LIKE_METRES:
        raise ValueError(f"it is {span[1] - span[0]:g} wide. Give millimetres, not metres.")
    return span


Number = Annotated[float, Field(ge=-100_000, le=100_000)]
Pixels = Annotated[int, Field(gt=0, le=8192)]
Vector = tuple[Number, Number, Number]
Span = Annotated[tuple[Number, Number], AfterValidator(_rising)]
# YAML reads a serial without quotes as a number, which drops its leading zeros.
Serial = Annotated[
    str, Field(coerce_numbers_to_str=True), AfterValidator(lambda text: text.zfill(_SERIAL_DIGITS))
]


class Section(Settings):
    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {k: v for k, v in values.items() if v is not None or k not in cls.model_fields}


class Pose(Section):
    position_mm: Vector
    rotation_vector_rad: Vector

    @classmethod
    def of(cls, matrix: Array) -> Self:
        vector = to_vector(matrix)
        return cls(
            position_mm=(1000 * vector[:3]).round(3).tolist(),
            rotation_vector_rad=vector[3:].round(6).tolist(),
        )

    @property
    def matrix(self) -> Array:
        return from_vector([*np.divide(self.position_mm, 1000), *self.rotation_vector_rad])


def _in_its_units(pose: Pose) -> Pose:
    if 0 < math.hypot(*pose.position_mm) < _LIKE_METRES:
        raise ValueError(f"position_mm is {list(pose.position_mm)}. Give millimetres, not metres.")
    if math.hypot(*pose.rotation_vector_rad) > math.tau + 0.01:
        turn = list(pose.rotation_vector_rad)
        raise ValueError(f"rotation_vector_rad is {turn}. Give radians, not degrees.")
    return pose


TypedPose = Annotated[Pose, AfterValidator(_in_its_units)]


class RobotSettings(Section):
    address: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$")
    tool_in_flange: TypedPose


class CameraSettings(Section):
    serial: Serial | None = None
    width: Pixels = 640
    height: Pixels = 480
    fps: int = Field(30, ge=30, le=60, multiple_of=30)  # a whole number of frames in each step


class TaskInBase(Section):
    table_height_mm: float = Field(ge=-1000, le=1000)
    start_mm: tuple[float, float]
    push_direction_deg: float = Field(ge=-360, le=360)

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        near, far = _START_REACH_MM
        if not near <= math.hypot(*self.start_mm) <= far:
            raise ValueError(f"start_mm must be {near} to {far} millimetres from the base's axis.")
        return self

    @model_validator(mode="after")
    def _not_in_metres(self) -> Self:
        # Nothing else would notice, and the pad would be driven into a raised table.
        if 0 < abs(self.table_height_mm) < 1:
            raise ValueError(
                f"table_height_mm is {self.table_height_mm:g}. Give millimetres, not metres. "
                "If it really is under a millimetre, round it."
            )
        return self

    @property
    def matrix(self) -> Array:
        x, y = np.divide(self.start_mm, 1000).tolist()
        return upright(x, y, self.table_height_mm / 1000, math.radians(self.push_direction_deg))


class Workspace(Section):
    x_mm: Span = (1000 * WORKSPACE_X[0], 1000 * WORKSPACE_X[1])
    y_mm: Span = (1000 * WORKSPACE_Y[0], 1000 * WORKSPACE_Y[1])
    z_mm: Span = (12.0, 450.0)
    clear_height_mm: float = Field(150.0, ge=50)

    @model_validator(mode="after")
    def _holds_the_start(self) -> Self:
        heights = (1000 * TOOL_HEIGHT, self.clear_height_mm)
        if not all(self.holds(np.array([0, 0, z / 1000])) for z in heights):
            raise ValueError(
                f"it must hold the start, x 0 and y 0, from z {heights[0]:g} up to clear_height_mm."
            )
        return self

    def holds(self, position: Array) -> bool:
        """Whether a point of the task frame, in metres, is inside."""
        spans = zip(position.tolist(), (self.x_mm, self.y_mm, self.z_mm), strict=True)
        return all(low <= 1000 * value <= high for value, (low, high) in spans)


class Limits(Section):
    push_speed_mm_s: float = Field(20.0, ge=1, le=50)
    push_turn_deg_s: float = Field(8.0, ge=1, le=20)
    travel_speed_mm_s: float = Field(80.0, ge=5, le=250)
    travel_turn_deg_s: float = Field(20.0, ge=2, le=90)
    acceleration_mm_s2: float = Field(500.0, ge=100, le=2000)
    turn_acceleration_deg_s2: float = Field(120.0, ge=20, le=280)
    force_n: float = Field(30.0, ge=1, le=150)
    stale_action_ms: float = Field(210.0, ge=120, le=1000)
    stale_frame_ms: float = Field(200.0, ge=50, le=1000)
    watchdog_ms: float = Field(170.0, ge=20, le=1000)


class Lens(Section):
    """One camera in one mode, with the intrinsics that its stream reports, in pixels."""

    serial: Serial
    width: Pixels
    height: Pixels
    focal_px: tuple[Annotated[Number, Field(gt=0)], Annotated[Number, Field(gt=0)]]
    centre_px: tuple[Number, Number]

    @property
    def intrinsics(self) -> Array:
        (fx, fy), (cx, cy) = self.focal_px, self.centre_px
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def __str__(self) -> str:
        return f"{self.serial} at {self.width} x {self.height}, focal length {self.focal_px[0]} px"


class Calibration(Section):
    virtual: bool
    camera: Lens
    camera_in_base: TypedPose
    tool_in_flange: Pose  # as the controller had it during the captures
    square_mm: float
    held_out_error_px: float


class StandIn(Section):
    camera_in_base: TypedPose


class RigSettings(Section):
    format_version: int = Field(FORMAT_VERSION, ge=1)
    robot: RobotSettings
    camera: CameraSettings = CameraSettings()
    task_in_base: TaskInBase
    workspace_in_task: Workspace = Workspace()
    limits: Limits = Limits()
    calibration: Calibration | None = None
    virtual: StandIn | None = None
