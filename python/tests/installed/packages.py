"""Checks the wheels in a folder: each holds one system's DuckDB, and every licence."""

import json
import re
import struct
import sys
import zipfile
from pathlib import Path

NATIVE = {
    "manylinux_2_28_x86_64": "linux-x64",
    "manylinux_2_28_aarch64": "linux-arm64",
    "win_amd64": "win32-x64",
    "macosx_11_0_x86_64": "darwin-x64",
    "macosx_11_0_arm64": "darwin-arm64",
}
PYPI_LIMIT = 100 * 2**20
PACKAGE = re.compile(r".*/node_modules/(@[^/]+/)?[^/@]+/package\.json")


def oldest_macos(binary):
    """From the load commands of each architecture."""
    count = binary[7] if binary.startswith(b"\xca\xfe\xba\xbe") else 0
    for start in [struct.unpack_from(">I", binary, 16 + 20 * n)[0] for n in range(count)] or [0]:
        at = start + 32
        for _ in range(struct.unpack_from("<I", binary, start + 16)[0]):
            command, size, first, second = struct.unpack_from("<4I", binary, at)
            if version := {0x24: first, 0x32: second}.get(command):
                yield version >> 16, version >> 8 & 0xFF
            at += size


for tag, platform in NATIVE.items():
    (path,) = Path(sys.argv[1]).glob(f"*-py3-none-{tag}.whl")
    assert path.stat().st_size < PYPI_LIMIT
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        binaries = [name for name in names if re.search(r"\.(node|so|dll|dylib)$", name)]
        # HDF5's filters are WebAssembly, whatever their names say.
        binaries = [name for name in binaries if wheel.open(name).read(4) != b"\0asm"]
        assert {name.split("/")[-2] for name in binaries} == {f"node-bindings-{platform}"}
        for binary in map(wheel.read, binaries):
            if platform.startswith("linux"):
                assert max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary))) <= 28
                assert max(map(int, re.findall(rb"GLIBCXX_3\.4\.(\d+)", binary))) <= 24
            elif platform.startswith("darwin"):
                assert max(oldest_macos(binary)) <= (11, 0)
        (bundled,) = (wheel.read(name).decode() for name in names if name.endswith("/BUNDLED.txt"))
        for name in filter(PACKAGE.fullmatch, names):
            about = json.loads(wheel.read(name))
            assert f"{about['name']} {about['version']} (" in bundled
        assert "\npreact\n" in bundled
    print(f"{path.name} has {path.stat().st_size // 10**6} MB")
