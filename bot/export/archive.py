"""Zipping of exports that exceed Discord's upload limit."""

import zipfile
from pathlib import Path

from config.errors import YesandError


def compress_to_limit(path: Path, size_limit: int) -> Path:
    """Return `path`, or a zip of it if it exceeds `size_limit` bytes. Raise if the zip exceeds it too."""
    size = path.stat().st_size
    if size <= size_limit:
        return path
    zip_path = path.with_suffix(".zip")
    with (
        zipfile.ZipFile(zip_path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
        archive.open(path.name, "w", force_zip64=size > 2**30) as target,
        path.open("rb") as source,
    ):
        while zip_path.stat().st_size <= size_limit and (chunk := source.read(2**20)):
            target.write(chunk)
    if zip_path.stat().st_size > size_limit:
        raise YesandError(
            f"That export is {_format_size(size)}, and even zipped it is over this server's upload "
            f"limit of {_format_size(size_limit)}. Choose fewer dates or one show, export tallies instead, "
            "or ask whoever hosts the bots to run yesand export."
        )
    return zip_path


def _format_size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} kB"
