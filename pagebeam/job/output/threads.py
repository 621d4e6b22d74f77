"""Giving all messages of a conversation one `thread_id`, across every part of the `messages` table.

Ids are the nodes of a graph, each message joins the ids that it names, and a thread is a connected component.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Nodes = NDArray[np.int32]

COLUMNS = ["message_id", "in_reply_to", "references", "thread_id", "sent_at"]
_GMAIL_ID = r"^\d{1,20}$"
_NO_ID = 0  # the node that stands for null
_UNDATED = np.iinfo(np.int64).max
_ROWS_AT_ONCE = 20_000

# An id's claim to name its thread. The lowest wins.
_GMAIL, _ROOT, _REPLY = 0, 1, 2


class _Messages(NamedTuple):
    """Some rows as nodes. Each array has one entry for each row."""

    oldest: Nodes  # the Gmail id, else the oldest message that the row names, which may be itself
    stored: Nodes  # the `thread_id` that the row has now
    sent_at: NDArray[np.int64]


def thread_changes(parts: Iterable[tuple[str, pa.Table]]) -> dict[str, pa.Array]:
    """Return the new `thread_id` column of each part in which it changes, by the part's name.

    `parts` has the name and the `COLUMNS` of every part; none is kept, so they can be read one at a time.
    The result does not depend on the order of the rows.
    """
    graph = _Graph()
    added = {}
    for name, table in parts:
        if rows := [graph.add(batch) for batch in table.to_batches(_ROWS_AT_ONCE) if batch.num_rows]:
            added[name] = _concatenated(rows)
    if not added:
        return {}
    ids, thread_of = graph.threads(_concatenated(list(added.values())))
    return {
        name: pa.array([ids[node] for node in threads.tolist()], pa.string())
        for name, messages in added.items()
        if ((threads := thread_of[messages.oldest]) != messages.stored).any()
    }


def _concatenated(rows: list[_Messages]) -> _Messages:
    return _Messages(*map(np.concatenate, zip(*rows, strict=True)))


class _Graph:
    def __init__(self) -> None:
        self._node_of: dict[str | None, int] = {None: _NO_ID}
        self._edges: list[tuple[Nodes, Nodes]] = []
        self._replies: list[Nodes] = []
        self._gmail_ids: list[Nodes] = []

    def add(self, batch: pa.RecordBatch) -> _Messages:
        """Join the ids that each row names, and return the rows as nodes."""
        own, parent, stored = (self._nodes(batch[name]) for name in ("message_id", "in_reply_to", "thread_id"))
        references = self._nodes(batch["references"].flatten())
        counts = pc.list_value_length(batch["references"]).fill_null(0).to_numpy()

        oldest = np.where(parent != _NO_ID, parent, own)
        oldest[counts > 0] = references[(counts.cumsum() - counts)[counts > 0]]
        for later, earlier in ((own, oldest), (parent, oldest), (references, oldest.repeat(counts))):
            self._replies.append(np.unique(self._join(later, earlier)))

        # Any other stored id was derived from the headers, and is derived again.
        is_number = pc.match_substring_regex(batch["thread_id"], _GMAIL_ID).fill_null(False)
        in_gmail = is_number.to_numpy(zero_copy_only=False) & (stored != oldest)
        self._join(oldest[in_gmail], stored[in_gmail])
        self._gmail_ids.append(stored[in_gmail])
        sent_at = batch["sent_at"].cast(pa.int64()).fill_null(_UNDATED).to_numpy()
        return _Messages(np.where(in_gmail, stored, oldest), stored, sent_at)

    def threads(self, messages: _Messages) -> tuple[list[str | None], Nodes]:
        """Return the id of each node, and for each node the node that names its thread.

        Where a thread has several Gmail ids or roots, that of the earliest message wins, and then the lowest.
        """
        ids = list(self._node_of)
        self._node_of.clear()
        component = _components(len(ids), self._edges)
        claim = np.full(len(ids), _ROOT, np.int8)
        claim[np.concatenate(self._replies)] = _REPLY
        claim[np.concatenate(self._gmail_ids)] = _GMAIL
        first_sent = np.full(len(ids), _UNDATED)
        np.minimum.at(first_sent, messages.oldest, messages.sent_at)

        candidates = np.unique(messages.oldest)
        ranking = {
            "component": component[candidates],
            "claim": claim[candidates],
            "first_sent": first_sent[candidates],
            "id": pa.array([ids[node] for node in candidates.tolist()], pa.large_string()),
        }
        ranked = candidates[pc.sort_indices(pa.table(ranking), [(key, "ascending") for key in ranking]).to_numpy()]
        components, best = np.unique(component[ranked], return_index=True)
        winner = np.zeros(len(ids), np.int32)
        winner[components] = ranked[best]
        return ids, winner[component]

    def _nodes(self, ids: pa.Array) -> Nodes:
        encoded, node_of = pc.dictionary_encode(ids, null_encoding="encode"), self._node_of
        distinct = [node_of.setdefault(name, len(node_of)) for name in encoded.dictionary.to_pylist()]
        nodes: Nodes = np.array(distinct, np.int32)[encoded.indices.to_numpy()]
        return nodes

    def _join(self, nodes: Nodes, others: Nodes) -> Nodes:
        """Add an edge for each pair of two different ids, and return the first node of each such pair."""
        wanted = (nodes != others) & (nodes != _NO_ID) & (others != _NO_ID)
        self._edges.append((nodes[wanted], others[wanted]))
        return self._edges[-1][0]


def _components(size: int, edges: list[tuple[Nodes, Nodes]]) -> Nodes:
    """Return the lowest node of each node's component.

    Each round hangs every tree under the lowest tree that an edge joins it to, and then flattens the trees.
    """
    lowest = np.arange(size, dtype=np.int32)
    while edges:
        hung, open_edges = lowest.copy(), []
        for nodes, others in edges:
            left, right = lowest[nodes], lowest[others]
            if (apart := left != right).any():
                left, right = left[apart], right[apart]
                np.minimum.at(hung, np.maximum(left, right), np.minimum(left, right))
                open_edges.append((left, right))
        while ((lowest := hung[hung]) != hung).any():
            hung = lowest
        edges = open_edges
    return lowest
