"""The command line. A sub-command is a module with `declare(parser)` and `run(arguments)`, named in `_COMMANDS`."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import pagebeam
from pagebeam.cli import inspect, page, run, watch
from pagebeam.cli.terminal import tell
from pagebeam.errors import PagebeamError
from pagebeam.units.faults import SettingError
from pagebeam.units.kinds import flag_names

_COMMANDS = {"run": run, "watch": watch, "page": page, "inspect": inspect}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Gives 0 for success, 1 for a failed input or job, 2 for a wrong call, 130 when stopped."""
    if argv is None:  # a start-up makes many objects that live on, and needs no thread for each core
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(100_000)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _parse(list(sys.argv[1:] if argv is None else argv))
        arguments.owns_process = argv is None
        return int(_COMMANDS[arguments.command].run(arguments))
    except PagebeamError as error:
        tell(f"pagebeam: {error}")
        return 2 if isinstance(error, SettingError) else 1
    except KeyboardInterrupt:
        tell("pagebeam: stopped; the same command goes on from here")
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    finally:
        signal.signal(signal.SIGTERM, previous)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(prog="pagebeam", description=pagebeam.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"pagebeam {pagebeam.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        about = (module.__doc__ or "").partition(": ")[2]
        module.declare(commands.add_parser(name, help=about, description=about, allow_abbrev=False))

    split = argv.index("--") if "--" in argv and argv[0] in ("run", "watch") else len(argv)
    arguments, rest = parser.parse_known_args(argv[:split])
    if flags := flag_names(rest):
        hint = "; Beam's options go after `--`" if "inputs" in arguments else ""
        raise SettingError(f"unknown option {' '.join(flags)}{hint} (see `pagebeam {arguments.command} --help`)")
    if "inputs" in arguments:  # inputs may also follow the options
        arguments.inputs += rest
        arguments.beam = argv[split + 1 :]
    elif rest:
        raise SettingError(f"`pagebeam {arguments.command}` takes one input")
    return arguments
