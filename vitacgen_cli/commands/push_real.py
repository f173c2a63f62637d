"""`vitacgen push-real`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from vitacgen_cli.commands import options
from vitacgen_cli.commands.rig_options import (
    RigOption,
    VirtualOption,
    YesOption,
    interruptible,
    load_rig,
    rig_path,
)
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.files import refuse_existing
from vitacgen_cli.core.processes import use_one_thread
from vitacgen_cli.virtual.faults import Fault


def push_real(
    model: Annotated[
        str, Option(metavar="DIR|NAME", help="A folder, pretrained, straight or blind.")
    ] = "ckpt",
    rig: RigOption = None,
    path: options.PathOption = "simplex",
    episodes: Annotated[int, Option(min=1, help="How many pushes.")] = 1,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything and run the policy, but never move.")
    ] = False,
    virtual: VirtualOption = False,
    pushed: Annotated[
        str | None,
        Option(
            "--object",
            metavar="NAME|MESH",
            help="With --virtual, what is pushed (default: mug). Otherwise its name in the table.",
        ),
    ] = None,
    yes: YesOption = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The log. Default: runs/push-<time>.h5.")
    ] = None,
    threshold_mm: options.ThresholdOption = 25.0,
    fault: Annotated[
        Fault | None,
        Option(metavar="NAME", help=f"With --virtual, strikes the first push: {', '.join(Fault)}."),
    ] = None,
    assignments: options.SetOption = None,
    seed: options.SeedOption = 0,
    device: options.DeviceOption = options.Device.AUTO,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Push objects with the UR5e, and log each push as a dataset with a report."""
    use_one_thread()  # threads that wait for each other make a busy computer's answers late
    from vitacgen_cli.commands.output import result
    from vitacgen_cli.real.extra import require_extra

    if fault and not virtual:
        raise UserError("--fault is for rehearsals, so it needs --virtual.")
    out = out or Path("runs") / time.strftime("push-%Y%m%d-%H%M%S.h5")
    if out.is_dir() or out.suffix not in (".h5", ".hdf5"):
        raise UserError(f"--out takes a file whose name ends in .h5, and {out} is not one.")
    refuse_existing(out, overwrite)
    with result(as_json) as show, interruptible():
        require_extra()
        from vitacgen_cli.commands.agents import find_model
        from vitacgen_cli.commands.push_log import PushLog
        from vitacgen_cli.commands.push_plan import plan_pushes
        from vitacgen_cli.commands.pushing import Pushing
        from vitacgen_cli.commands.recipe import Choices
        from vitacgen_cli.real.operator import Operator

        file, operator, pusher = rig_path(rig, virtual), Operator(yes), find_model(model)
        settings = load_rig(file, virtual, seed, operator)
        flags = {"sim.path": path, "sim.objects": [pushed or ("mug" if virtual else "object")]}
        plan = plan_pushes(file, settings, pusher, Choices(None, assignments, flags))
        log = PushLog(out, plan, seed, threshold_mm / 1000)
        try:
            Pushing(plan, log, operator, dry_run, fault).run(episodes, seed, device)
        finally:
            if log.trials:
                show(*log.finish())
