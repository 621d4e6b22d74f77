"""Taking one file's rows out of a unit's parts, or giving them its new path, while the other files' rows stay."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pagebeam.job.output.folder import Folder
from pagebeam.job.output.parts import Parts
from pagebeam.job.unit import Receipt
from pagebeam.schemas.arrow import arrow_schema, encodable
from pagebeam.schemas.tables import PAGES, Table
from pagebeam.storage import files


def rewrite_parts(folder: Folder, tables: Sequence[Table], unit: str, receipts: Sequence[Receipt]) -> set[str]:
    """Replace each part by one without the `stale` receipts' rows, and with `source` for `was`.

    Gives the tables that are left without a part.
    """
    emptied: set[str] = set()
    moves = {encodable(r.was or r.source): None if r.stale else encodable(r.source) for r in receipts}
    if all(old == new for old, new in moves.items()):
        return emptied
    dropped = pa.array(
        [
            page_id
            for batch in _batches(folder.part(PAGES.name, unit), ["page_id", "source"])
            for page_id, source in zip(*batch.to_pydict().values(), strict=True)
            if _moved(source, moves) is None
        ],
        pa.string(),
    )
    # `pages` goes last: it is what tells a second attempt which rows of the other tables to drop.
    for table in sorted(tables, key=lambda table: table.name == PAGES.name):
        schema, path = arrow_schema(table), folder.part(table.name, unit)
        if "source" not in schema.names and None not in moves.values():
            continue
        with folder.scratch() as scratch, Parts(scratch) as parts:
            for batch in _batches(path):
                if "source" in schema.names:
                    sources = pa.array([_moved(source, moves) for source in batch["source"].to_pylist()], pa.string())
                    kept = batch.set_column(schema.get_field_index("source"), "source", sources).filter(
                        sources.is_valid()
                    )
                else:
                    kept = batch.filter(pc.invert(pc.is_in(batch["page_id"], dropped)))
                parts.add({table: kept.cast(schema)})
            if local := parts.close().get(table.name):
                files.put_file(local, path)
            else:
                files.delete(path)
                emptied.add(table.name)
    return emptied


def _moved(source: str, moves: Mapping[str, str | None]) -> str | None:
    """What becomes of a row's `source`, which is a file's path or `path!member`."""
    end = len(source)
    while end > 0:
        if source[:end] in moves:
            new = moves[source[:end]]
            return new and new + source[end:]
        end = source.rfind("!", 0, end)
    return source


def _batches(path: str, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    with suppress(FileNotFoundError), pq.ParquetFile(pa.BufferReader(files.read_bytes(path))) as part:
        for group in range(part.num_row_groups):
            yield from part.read_row_group(group, columns, use_threads=False).to_batches()
