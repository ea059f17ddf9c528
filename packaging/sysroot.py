"""Gathers what the manylinux wheel is compiled against, and the licences of what it links.

glibc 2.28 and the C++ runtime come from conda-forge. The other libraries are Debian 12's static
ones, which conda-forge lacks. Nothing is installed on this machine.
"""

from __future__ import annotations

import argparse
import asyncio
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import rattler

# How conda-forge and Debian name each machine.
MACHINES = {"x86_64": ("linux-64", "amd64"), "aarch64": ("linux-aarch64", "arm64")}

CONDA_PACKAGES = ["sysroot_{}=2.28", "libgcc-devel_{}=13.4", "libstdcxx-devel_{}=13.4"]
DEBIAN_PACKAGES = [
    "llvm-22-dev",
    "libmlir-22-dev",
    "libzstd-dev",
    "zlib1g-dev",
    "libcli11-dev",
    "libfmt-dev",
    "libsqlite3-dev",
    "nlohmann-json3-dev",
    "libgit2-dev",
    # libgit2 starts these up, though trisect only has it compare two texts.
    "libhttp-parser-dev",
    "libmbedtls-dev",
    "libpcre2-dev",
    "libssh2-1-dev",
    "libssl-dev",
    # Only for the licence of libstdc++ and libgcc, which conda-forge's packages leave out.
    "gcc-12-base",
]
# Nothing of these is linked, but LLVM's CMake files check that they are there.
CHECKED_PACKAGES = ["libllvm22", "libmlir-22", "llvm-22-linker-tools"]
LLVM_TOOLS = "usr/lib/llvm-22/bin"


async def unpack_conda(platform: str, folder: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [package.format(platform) for package in CONDA_PACKAGES],
        platforms=["noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, show_progress=False)


def unpack_debian(architecture: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        # With lists of its own, apt needs neither root nor a foreign architecture in dpkg.
        Path(scratch, "lists/partial").mkdir(parents=True)
        settings = [
            f"Dir::State::Lists={scratch}/lists",
            f"Dir::Cache={scratch}",
            "Dir::State::status=/dev/null",
            f"APT::Architecture={architecture}",
            f"APT::Architectures={architecture}",
            "APT::Sandbox::User=root",
        ]
        apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        subprocess.run([*apt, "update"], check=True)
        packages = DEBIAN_PACKAGES + CHECKED_PACKAGES
        subprocess.run([*apt, "download", *packages], cwd=scratch, check=True)
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)

    # CMake would take these over the static libraries, and some lead to this machine's own.
    for link in folder.glob("usr/lib/*-linux-gnu/*.so"):
        link.unlink()
    # The build runs mlir-tblgen, so the tools must be this machine's.
    shutil.rmtree(folder / LLVM_TOOLS, ignore_errors=True)
    (folder / LLVM_TOOLS).symlink_to(Path("/", LLVM_TOOLS))


def gather_licences(root: Path) -> None:
    licences = root / "licenses"
    for package in DEBIAN_PACKAGES:
        notice = root / "debian/usr/share/doc" / package / "copyright"
        (licences / package).mkdir(parents=True)
        shutil.copy(notice, licences / package)
        # Debian's notices leave out the text of a common licence, and give its path.
        for name in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text()):
            shutil.copy(Path("/usr/share/common-licenses", name), licences / package)

    # Every program holds glibc's start-up code.
    shutil.copytree(next(root.glob("conda/*/sysroot/usr/share/licenses/glibc")), licences / "glibc")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=MACHINES)
    machine = parser.parse_args().machine
    root = Path(__file__).resolve().parents[1] / f"build-{machine}/root"

    stamp = root / "packages"
    wanted = "\n".join(CONDA_PACKAGES + DEBIAN_PACKAGES + CHECKED_PACKAGES)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Fetching the libraries for {machine} into {root}", flush=True)
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    platform, architecture = MACHINES[machine]
    asyncio.run(unpack_conda(platform, root / "conda"))
    unpack_debian(architecture, root / "debian")
    gather_licences(root)
    stamp.write_text(wanted)


if __name__ == "__main__":
    main()
