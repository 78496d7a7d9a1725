"""A reader for each library's own benchmark, but for OpenSSL's, whose output is not so simple."""

from rsalab_analysis.importing.line_reader import LineReader
from rsalab_analysis.importing.readers.botan import BotanSpeed
from rsalab_analysis.importing.readers.bssl import BsslSpeed
from rsalab_analysis.importing.readers.go import GoBenchmark
from rsalab_analysis.importing.readers.wolfcrypt import WolfCryptBenchmark

LINE_READERS: tuple[LineReader, ...] = (
    BsslSpeed(),
    GoBenchmark(),
    WolfCryptBenchmark(),
    BotanSpeed(),
)
