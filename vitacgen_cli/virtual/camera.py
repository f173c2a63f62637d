"""A RealSense software device. Only the process that feeds one can see it."""

import time

import pyrealsense2 as rs

from vitacgen_cli.core.arrays import Image
from vitacgen_cli.real.settings import Lens

_DARK_FRAMES = 5  # while a real camera finds its exposure


class StandInCamera:
    def __init__(self, lens: Lens, fps: int, distortion: float = 0.0) -> None:
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, lens.serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, "3.2")
        intrinsics = rs.intrinsics()
        intrinsics.width, intrinsics.height = lens.width, lens.height
        intrinsics.fx, intrinsics.fy = lens.focal_px
        intrinsics.ppx, intrinsics.ppy = lens.centre_px
        intrinsics.model = rs.distortion.inverse_brown_conrady
        intrinsics.coeffs = [distortion, 0, 0, 0, 0]
        mode = rs.video_stream()
        mode.type, mode.index, mode.uid = rs.stream.color, 0, 0
        mode.fmt, mode.bpp, mode.fps = rs.format.rgb8, 3, fps
        mode.width, mode.height, mode.intrinsics = lens.width, lens.height, intrinsics
        self.sensor = self.device.add_sensor("RGB Camera")
        self._profile = self.sensor.add_video_stream(mode).as_video_stream_profile()
        self._count = 0

    def show(self, pixels: Image, taken_at: float) -> None:
        """Deliver a picture from a `time.monotonic`, if the sensor is streaming."""
        if not self.sensor.get_active_streams():
            return
        self._count += 1
        frame = rs.software_video_frame()
        frame.pixels = pixels // 4 if self._count <= _DARK_FRAMES else pixels
        frame.bpp, frame.stride, frame.profile = 3, 3 * pixels.shape[1], self._profile
        frame.timestamp = 1000 * (time.time() - time.monotonic() + taken_at)
        frame.domain, frame.frame_number = rs.timestamp_domain.global_time, self._count
        self.sensor.on_video_frame(frame)
