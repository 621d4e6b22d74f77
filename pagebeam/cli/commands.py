"""Parsing a command line and running its sub-command, which is a module with `declare(parser)` and `run(arguments)`."""

import argparse
from typing import NoReturn

import pagebeam
from pagebeam.cli import inspect, page, run, watch
from pagebeam.job.faults import SettingError
from pagebeam.job.settings.validators import flag_names

_COMMANDS = {"run": run, "watch": watch, "page": page, "inspect": inspect}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingError(f"{message} (see `{self.prog} --help`)")


def run_command(argv: list[str], owns_process: bool) -> int:
    """Return the exit status of a call."""
    arguments = _parse(argv)
    arguments.owns_process = owns_process
    return int(_COMMANDS[arguments.command].run(arguments))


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
