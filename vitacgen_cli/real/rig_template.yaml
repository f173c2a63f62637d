# One UR5e, one RealSense camera and one table. Fill in the two blanks and check the rest.
#
# Every pose names its frame:
#   base    the controller's, shown on the pendant as feature "Base". A URDF's base_link is this
#           turned by 180 degrees about z, so x and y have the other sign there.
#   flange  the arm's tool flange, where a zero TCP sits.
#   task    origin on the table under the tool's start, x along the push, y left, z up.

format_version: 1

robot:
  # The controller's IP address or host name.
  address:
  # The tip of the pad, with x out of the pad and z up while pushing. Enter the same numbers as the
  # TCP on the pendant: the two are compared before any move. These are the simulated tool's.
  tool_in_flange:
    position_mm: [60, 0, 75]
    rotation_vector_rad: [3.1416, 0, 0]

camera:
  # May stay blank while only one RealSense is plugged in.
  serial:
  width: 640
  height: 480
  fps: 30

task_in_base:
  # The z of the table top. Measure it: the pad's centre runs only 20 mm higher.
  # In simulation it is -20, as the arm stands on a plate.
  table_height_mm:
  # The x and y of the pad at the start, and the push's heading from +x towards +y.
  # Models see the arm as it looks with these values, so keep them if the table allows.
  start_mm: [-500, 150]
  push_direction_deg: -90

# The arm stops before the tip of the pad leaves this box. Its other parts are not watched.
workspace_in_task:
  x_mm: [-250, 550]
  y_mm: [-300, 300]
  z_mm: [12, 450]
  # The height at which the pad returns to the start. It must clear the tallest object.
  clear_height_mm: 150

limits:
  # While pushing. A policy asks for at most 15 mm/s and 5 deg/s.
  push_speed_mm_s: 20
  push_turn_deg_s: 8
  # On the way to the start, and between calibration poses.
  travel_speed_mm_s: 80
  travel_turn_deg_s: 20
  acceleration_mm_s2: 500
  turn_acceleration_deg_s2: 120
  # On the wrist's force sensor.
  force_n: 30
  # The arm stops when no action follows the last for this long. One is due every 100 ms.
  stale_action_ms: 210
  # It also stops when an action comes from a frame older than this.
  stale_frame_ms: 200
  # The controller stops it when this computer has been silent for this long.
  watchdog_ms: 170
