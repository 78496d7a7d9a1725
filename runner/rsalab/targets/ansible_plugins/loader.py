"""Reads files as users save them: with a BOM, or in UTF-16 or Windows-1252."""

from pathlib import Path
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted

from rsalab.targets.ansible_plugins.pipes import piped
from rsalab_analysis.files import decode_text

_BYTE_FOR_BYTE = "latin-1"


def is_yaml(path: str) -> bool:
    return Path(path).suffix.lower() in (".yml", ".yaml", ".json")


class DecodingLoader(DataLoader):  # type: ignore[misc]
    def __init__(self, original: Any) -> None:
        super().__init__()
        self.set_basedir(original.get_basedir())
        self.original = original  # it holds the vault's passwords

    def get_text_file_contents(self, file_name: str, encoding: str | None = None) -> str:
        text = decode_text(Path(self.path_dwim(file_name)).read_bytes())
        if not is_encrypted(text):
            return text
        plain = self.original.get_text_file_contents(piped(text), encoding=_BYTE_FOR_BYTE)
        return decode_text(plain.encode(_BYTE_FOR_BYTE))
