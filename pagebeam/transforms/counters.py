"""The Beam counters of all steps, in the namespace `pagebeam`."""

from apache_beam.metrics import Metrics

from pagebeam.archives.record import Failure, Skip


def count(name: str, amount: int = 1) -> None:
    """Add to a counter."""
    Metrics.counter("pagebeam", name).inc(amount)


def count_loss(item: Skip | Failure) -> None:
    """Count a record that gives no page, in all and by its reason."""
    name = "skipped" if isinstance(item, Skip) else "errors"
    count(name)
    count(f"{name}_{item.reason}")
