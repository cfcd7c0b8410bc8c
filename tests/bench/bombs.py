"""How soon, and with how much memory, hostile fragments are refused under the default limits."""

import gzip
import struct
import subprocess
import time
import zlib
from collections.abc import Iterator

from harness import Bench, middle
from programs import Cost
from report import size

MIB = 1 << 20


def varints(*numbers: int) -> bytes:
    out = bytearray()
    for number in numbers:
        while number > 0x7f:
            out.append(number & 0x7f | 0x80)
            number >>= 7
        out.append(number)
    return bytes(out)


def binary_header(encoding: int) -> bytes:
    return varints(int.from_bytes(b"SPROF42", "big") << 8 | encoding, 103)


def gzip_bomb(pattern: bytes, mebibytes: int) -> bytes:
    return gzip.compress(pattern * (10 * MIB // len(pattern))) * (mebibytes // 10)


def section_bomb(mebibytes: int) -> bytes:
    """Extbinary with a compressed symbol list of zeros."""
    packer = zlib.compressobj()
    packed = b"".join(packer.compress(bytes(MIB)) for _ in range(mebibytes)) + packer.flush()
    section = varints(mebibytes * MIB, len(packed)) + packed
    header = binary_header(4)
    return header + struct.pack("<5Q", 1, 3, 1, len(header) + 40, len(section)) + section


def bombs() -> Iterator[tuple[str, bytes]]:
    for mebibytes in (1100, 1000):
        for name, pattern in (("zeros", b"\0"), ("blank lines", b" \n"),
                              ("valid text", b"f:1:0\n 1: 1\n")):
            yield f"gzip of {mebibytes} MiB of {name}", gzip_bomb(pattern, mebibytes)
    yield "gzip of 30 MiB of valid text", gzip_bomb(b"f:1:0\n", 30)
    yield "A section of 1000 MiB of zeros", section_bomb(1000)
    raw = binary_header(0xff) + bytes(6)
    yield "4 billion names declared", raw + varints(4_000_000_000)
    yield "A million levels of nesting", raw + b"\1f\0\0\0\1" + b"\0\1\1\0\0\1" * 1_000_000


def refusal(bench: Bench, bomb: bytes) -> Cost:
    with bench.daemon() as daemon:
        started = time.perf_counter()
        subprocess.run(daemon.command("push", "p", "-"), input=bomb, capture_output=True)
        seconds = time.perf_counter() - started
        if daemon.connection.get_json("/v1/stats")["refusals"] != 1:
            raise RuntimeError("the daemon did not refuse a bomb")
        return Cost(seconds, daemon.peak_bytes())


def refusals(bench: Bench) -> None:
    report = bench.report
    for title, bomb in bombs():
        cost = middle([refusal(bench, bomb) for _ in range(bench.runs)])
        report.row(title, f"{len(bomb):,}", report.at_most(cost.seconds, 1), size(cost.peak_bytes))
    report.table("Refusing hostile fragments", "Fragment", "Bytes sent", "Seconds", "Peak memory")
