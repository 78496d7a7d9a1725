"""New copies of a program, which move its code to other pages of memory.

All processes of one file share its pages. On Zen 5, about one copy in a hundred is 3% to 50% slower
at a given operation, and a run that timed only that one would be sure of a wrong ratio.
"""

import shutil
import uuid
from collections import deque
from pathlib import Path

_LARGEST_COPIED_BYTES = 16 << 20
_MOST_KEPT_BYTES = 256 << 20


class Copier:
    """Keeps the old copies for a while, or the next would get their very pages."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._kept, self._kept_bytes = folder, deque[Path](), 0

    def copy_anew(self, program: Path) -> None:
        # A user's program may have removed a file of its own.
        if not program.is_file() or (size := program.stat().st_size) > _LARGEST_COPIED_BYTES:
            return
        self._folder.mkdir(exist_ok=True)
        new, old = (self._folder / uuid.uuid4().hex for _ in range(2))
        new.write_bytes(program.read_bytes())  # in one call, which gives adjacent pages
        shutil.copymode(program, new)
        program.rename(old)
        new.rename(program)
        self._kept.append(old)
        self._kept_bytes += size
        while self._kept_bytes > _MOST_KEPT_BYTES:
            oldest = self._kept.popleft()
            self._kept_bytes -= oldest.stat().st_size
            oldest.unlink()
