"""Users' files are short and have an accent or two, which is where detectors guess wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import decode_text, read_text

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
WESTERN = [
    "",
    "name: é\n",
    "name: Müller\n",
    "[lab]\nbjörn\n",
    "name: µs ±\n ",
    "name: “x” – €5\n",
    "name: ÅÄÖ åäö éèê\n",
    "x: \xa0\xa0y\n ",
    "BM1 ansible_user=zoë\n",  # begins like a bitmap
    "\x1b[1mrsa\x1b[0m é\n",
    "# coding: koi8-r\nname: é\n",
    "<?xml version='1.0' encoding='koi8-r'?> é\n",
    "#" * 300_000 + "é\n",
]


@pytest.mark.parametrize(
    "text", [*WESTERN, "# 東京の実験室\nname: Ж 🙂\n"], ids=lambda t: ascii(t[:20])
)
def test_unicode_is_read_with_and_without_a_bom(text):
    for encoding in UNICODE:
        for mark in ("", "\ufeff"):
            assert decode_text((mark + text).encode(encoding)) == text, (encoding, mark)


@pytest.mark.parametrize("text", WESTERN, ids=lambda text: ascii(text[:20]))
def test_windows_1252_is_read(text):
    assert decode_text(text.encode("cp1252")) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text("abcxyz -éèüöñçåøß", max_size=12),
    st.sampled_from([*UNICODE, "utf-8-sig", "utf-16", "cp1252"]),
)
def test_no_short_name_is_misread(name, encoding):
    assert decode_text(f"name: {name}\n".encode(encoding)) == f"name: {name}\n"


@pytest.mark.parametrize("data", [b"\x7fELF\2\1\1\0\0", b"PK\3\4\x14\0\0\0\x81", b"a\0:\0 \0b"])
def test_what_is_no_text_is_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "file", 100)
