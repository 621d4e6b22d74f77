"""Beam's options, as a user gives them, made into a pipeline that is safe to run."""

import argparse
import gc
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pagebeam.job.faults import SettingError
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.settings.validators import flag_names
from pagebeam.storage.files import is_url

_LOCAL = ("", "direct", "fnapi", "switchingdirect")
_DASK = "apache_beam.runners.dask.dask_runner.DaskRunner"
# Beam runs each thread's units in a fixed order. With more threads than workers, a free worker takes the next unit.
_THREADS_FOR_WORKER = 4


@dataclass(frozen=True)
class Runner:
    """Where a job runs. `name` is `local`, `dask`, `dataflow`, or that of another Beam runner."""

    name: str
    streaming: bool
    dry_run: bool
    only_launches: bool
    flags: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings) -> "Runner":
        """Read and check the Beam options. Beam is not imported when there are none."""
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for option in ("--runner", "--dry_run", "--template_location", "--direct_running_mode"):
            parser.add_argument(option, default="")
        parser.add_argument("--streaming", action="store_true")
        try:
            given, _ = parser.parse_known_args(settings.beam)
        except argparse.ArgumentError as error:
            raise SettingError(f"Beam {error}") from None
        name = given.runner.rpartition(".")[2].lower().removesuffix("runner")
        name = "local" if name in _LOCAL else name
        if name == "local" and given.direct_running_mode not in ("", "in_memory"):
            raise SettingError("--direct_running_mode would open a port to the network; use --workers")
        if name != "dataflow" and (given.dry_run or given.template_location):
            raise SettingError("--dry_run and --template_location are for --runner=DataflowRunner")
        runner = cls(
            name, given.streaming, bool(given.dry_run), bool(given.dry_run or given.template_location), settings.beam
        )
        if settings.beam:
            runner._check(settings)
        return runner

    def pipeline(self, workers: int, units: int, more_flags: Sequence[str] = ()) -> Any:
        """Return an empty pipeline for a job of some units."""
        beam = import_beam()
        flags = [*self.flags, *more_flags]
        if self.name == "local":
            threads = 1 if workers == 1 else min(units, workers * _THREADS_FOR_WORKER)
            flags += ["--runner=FnApiRunner", f"--direct_num_workers={threads}"]
        elif self.name == "dask":
            sized = {"--dask_npartitions", "--dask_partition_size"} & set(flag_names(flags))
            flags += [f"--runner={_DASK}", *([] if sized else ["--dask_partition_size=1"])]
        return beam.Pipeline(options=beam.options.pipeline_options.PipelineOptions(flags))

    def _check(self, settings: Settings) -> None:
        beam, names = import_beam(), set(flag_names(self.flags))
        if self.name == "dask":
            try:
                import dask.distributed  # noqa: F401
                from apache_beam.runners.dask import dask_runner  # noqa: F401
            except ImportError:
                raise SettingError("the Dask runner needs `pip install 'pagebeam[dask]'`") from None
            if not names & {"--dask_client_address", "--dask_scheduler_file"}:
                raise SettingError("the Dask runner needs --dask_client_address=tcp://HOST:PORT")
        if self.name in ("local", "dask"):  # other runners have options that Python does not know
            parser = beam.options.pipeline_options._BeamArgumentParser(allow_abbrev=False)
            for kind in {
                str(kind): kind for kind in beam.options.pipeline_options.PipelineOptions.__subclasses__()
            }.values():
                with suppress(argparse.ArgumentError):
                    kind._add_argparse_args(parser)
            if unknown := parser.parse_known_args(self.flags)[1]:
                raise SettingError(
                    f"{' '.join(['unknown Beam option', *flag_names(unknown)])}: inputs and settings go before `--`"
                )
        if self.name == "dataflow" and not self.dry_run and not is_url(settings.out):
            raise SettingError("Dataflow's workers cannot write to a folder of this machine; use a URL such as gs://")
        try:
            self.pipeline(1, 1)
        except (ValueError, ImportError) as error:
            raise SettingError(str(error).replace("\n", " ")) from None


def import_beam() -> Any:
    """Return Beam. Its import makes a million objects that live on, and collecting them is a fifth of its time."""
    if "apache_beam" not in sys.modules:
        logging.getLogger().addHandler(logging.NullHandler())  # or Beam installs a handler that prints
        gc.disable()
        try:
            import apache_beam
        finally:
            gc.freeze()
            gc.enable()
    import apache_beam

    return apache_beam
