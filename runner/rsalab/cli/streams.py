"""Standard output and error that never end a command."""

import errno
import io
import sys
from typing import Any, TextIO

# Windows reports a closed pipe as EINVAL.
_READER_LEFT = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Pipe(io.FileIO):
    """Drops what is written after the reader has left, as `head` does after its lines."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_LEFT:
                raise
            return memoryview(data).nbytes


def protect_streams() -> None:
    sys.stdout, sys.stderr = _protected(sys.stdout), _protected(sys.stderr)


def _protected(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    # A pipe on Windows has a code page, which may lack a letter of some name. Its handler,
    # surrogateescape, fails on such a letter as strict does.
    if stream.errors == "strict" or stream.encoding != "utf-8":
        stream.reconfigure(errors="backslashreplace")
    if stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)
