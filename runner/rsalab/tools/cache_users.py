"""Who is using the cache. Each rsalab holds a lock there, which the system drops if it dies."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rsalab.errors import RsalabError
from rsalab.locations import cache_dir

_FOLDER = "running"
_MARK = "rsalab-{}.lock"


def _gate() -> FileLock:
    return FileLock(cache_dir(_FOLDER) / "gate.lock")


@contextmanager
def cache_in_use() -> Iterator[None]:
    """Keeps `rsalab cache clean` away, after waiting for one that has begun."""
    with ExitStack() as held:
        with suppress(OSError), _gate():  # a cache may be shared read-only
            mark = cache_dir(_FOLDER) / _MARK.format(uuid.uuid4().hex)
            held.callback(_forget, mark)
            held.enter_context(FileLock(mark))
        yield


@contextmanager
def sole_use_of_cache() -> Iterator[None]:
    """Raises if an rsalab is running. One that starts meanwhile waits."""
    with _gate():
        for mark in cache_dir(_FOLDER).glob(_MARK.format("*")):
            try:
                with FileLock(mark, timeout=0):
                    pass
            except Timeout:
                raise in_use_error("Another rsalab") from None
            _forget(mark)
        yield


def in_use_error(user: str) -> RsalabError:
    return RsalabError(f"{user} is using the cache, so nothing was removed. Wait for it to end.")


def _forget(mark: Path) -> None:
    with suppress(OSError):
        mark.unlink()
