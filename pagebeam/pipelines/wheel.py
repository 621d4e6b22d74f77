"""The installed package as a wheel, so that Dataflow's workers run this very code with these very weights."""

import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pagebeam
from pagebeam.job.settings.validators import flag_names
from pagebeam.pipelines.runners import Runner

_WHEEL = b"Wheel-Version: 1.0\nGenerator: pagebeam\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@contextmanager
def shipping_flags(runner: Runner, paths: Iterable[str]) -> Iterator[list[str]]:
    """Yield the Beam options that bring pagebeam to the workers, unless an image or a wheel of the user's does.

    The workers also get the extras for the job's `paths`. No path tells whether it holds Outlook's files, so they get
    that extra if this machine has it.
    """
    has_own = "--sdk_container_image" in flag_names(runner.flags) or any(
        "pagebeam-" in flag and flag.endswith((".whl", ".tar.gz")) for flag in runner.flags
    )
    if runner.name != "dataflow" or has_own:
        yield []
        return
    needs = {"aws": any(path.startswith("s3://") for path in paths), "outlook": find_spec("pypff") is not None}
    extras = [extra for extra, is_needed in needs.items() if is_needed]
    with TemporaryDirectory(prefix="pagebeam-") as folder:
        yield [f"--extra_package={build_wheel(Path(folder), extras)}"]


def build_wheel(folder: Path, extras: Collection[str] = ()) -> Path:
    """Write the wheel into a folder, and return its path. It requires what the `extras` do, as no one can name them."""
    package, name = Path(pagebeam.__file__).parent, f"pagebeam-{pagebeam.__version__}"
    paths = [path for path in sorted(package.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    members = {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths}
    metadata = distribution("pagebeam").read_text("METADATA") or ""
    for extra in extras:
        metadata = re.sub(rf"(?m)^(Requires-Dist: [^;\n]+); extra == ['\"]{extra}['\"]$", r"\1", metadata)
    members[f"{name}.dist-info/METADATA"] = metadata.encode()
    members[f"{name}.dist-info/WHEEL"] = _WHEEL
    record = [
        f"{member},sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for member, data in members.items()
    ]
    members[f"{name}.dist-info/RECORD"] = "".join([*record, f"{name}.dist-info/RECORD,,\n"]).encode()
    with zipfile.ZipFile(wheel := folder / f"{name}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return wheel
