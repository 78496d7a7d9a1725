"""Hands text to code that wants a file's name, with no copy of a secret on disk."""

import contextlib
import os
import threading


def piped(text: str) -> str:
    """The name of a file that gives the text once, in UTF-8, to this process only.

    It stays open, and then empty: Ansible reopens a file by name to quote it in a message.
    """
    reading, writing = os.pipe()

    def fill() -> None:
        with contextlib.suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(text.encode())

    threading.Thread(target=fill, daemon=True).start()
    return f"/dev/fd/{reading}"
