"""Progress bars, on standard error and only where someone is watching."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def shown(items: Iterable[T], label: str) -> Iterable[T]:
    return tqdm(items, label, leave=False, delay=1, disable=None)
