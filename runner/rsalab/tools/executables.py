"""Whether a program or library is as long as its own header says, where no hash of it is known."""

import struct
from pathlib import Path

_MACH_O_SEGMENT = 0x19


def looks_whole(path: Path) -> bool:
    """False for a file that was cut short, emptied or zeroed. A changed byte passes."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return False
    for magic, length in _LENGTHS.items():
        if data.startswith(magic) or magic.startswith(data):
            try:
                return length(data) <= len(data)
            except struct.error:
                return False
    return data[0] != 0


def _elf_length(data: bytes) -> int:
    """Linkers put the table of sections last. A tool that edits the file may add a segment."""
    segments, sections, segment_size, segment_count, section_size, section_count = (
        struct.unpack_from("<QQ6xHHHH", data, 32)
    )
    places = (segments + number * segment_size for number in range(segment_count))
    ends = [sum(struct.unpack_from("<8xQ16xQ", data, place)) for place in places]
    return int(max([sections + section_size * section_count, *ends]))


def _pe_length(data: bytes) -> int:
    [header] = struct.unpack_from("<I", data, 60)
    count, optional_size = struct.unpack_from("<6xH12xH", data, header)
    places = (header + 24 + optional_size + 40 * number for number in range(count))
    return int(max((sum(struct.unpack_from("<16xII", data, at)) for at in places), default=0))


def _mach_o_length(data: bytes) -> int:
    [count] = struct.unpack_from("<I", data, 16)
    end = place = 32
    for _ in range(min(count, len(data) // 8)):
        command, size = struct.unpack_from("<II", data, place)
        if command == _MACH_O_SEGMENT:
            end = max(end, sum(struct.unpack_from("<QQ", data, place + 40)))
        place += size
    return end


# Every platform that rsalab builds for is 64-bit and little-endian.
_LENGTHS = {b"\x7fELF": _elf_length, b"MZ": _pe_length, b"\xcf\xfa\xed\xfe": _mach_o_length}
