"""The `vitacgen` executable. Commands import their libraries late, so `--help` is quick."""

import os
import signal
import sys
from collections.abc import Callable

import typer

from vitacgen_cli.commands.calibrate_camera import calibrate_camera
from vitacgen_cli.commands.collect import collect
from vitacgen_cli.commands.evaluate import evaluate
from vitacgen_cli.commands.inspect import inspect
from vitacgen_cli.commands.push_real import push_real
from vitacgen_cli.commands.sweep import sweep
from vitacgen_cli.commands.train_gen import train_gen
from vitacgen_cli.commands.train_policy import train_policy
from vitacgen_cli.core.errors import VitacgenError

app = typer.Typer(
    help="Robot pushing with vision-to-touch generation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(collect)
app.command()(train_gen)
app.command()(train_policy)
app.command()(evaluate)
app.command()(calibrate_camera)
app.command()(push_real)
app.command()(inspect)
app.command()(sweep)


def main() -> None:
    run_reporting_errors(app)


def run_reporting_errors(program: Callable[[], object]) -> None:
    # By default torch's threads spin while they wait, which on a busy machine costs a factor of 20.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # A scheduler's SIGTERM gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        program()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (VitacgenError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, VitacgenError) else 1)


if __name__ == "__main__":
    main()
