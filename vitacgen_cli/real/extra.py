"""The optional libraries that talk to the hardware."""

from importlib import import_module

from vitacgen_cli.core.errors import UserError


def require_extra() -> None:
    """Call this before importing a driver."""
    for name in ("rtde_control", "pyrealsense2"):
        try:
            import_module(name)
        except ImportError as error:
            raise UserError(
                f"The robot and camera libraries cannot be loaded ({error}). Install them with "
                "`pip install '.[real]'` in vitacgen's folder, on Python 3.11 or 3.12. The "
                "camera's also needs the system's libusb: `apt install libusb-1.0-0`."
            ) from None
