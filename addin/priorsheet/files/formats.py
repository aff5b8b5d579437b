"""Telling what kind of spreadsheet file a path holds."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

from priorsheet.errors import BeyondEngine, Refusal

ZIP_FAULTS = BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError
"""What unpacking a damaged file may raise."""
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def encrypted(path: Path) -> Refusal:
    return BeyondEngine(f"{path.name} is encrypted. Save a copy without its password, and use that.")


def damaged(path: Path, fault: Exception) -> Refusal:
    return Refusal(f"{path.name} is damaged or is not a workbook ({fault}). Open it in Excel and save a new copy.")


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise Refusal(f"The workbook {path} does not exist. Check its name and folder.") from None
    except OSError as fault:
        raise Refusal(f"The workbook {path} can't be read: {fault.strerror}.") from fault


def true_suffix(path: Path, content: bytes) -> str:
    """One of .xlsx (macros or not), .xls, .xlsb, .ods and .csv. A workbook is known by its content, not its name."""
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise encrypted(path)
        return ".xls"
    if not content.startswith(b"PK"):
        return ".csv" if path.suffix.lower() in (".csv", ".tsv", ".txt") else ".xlsx"
    if b"xl/workbook.bin" in content:
        return ".xlsb"
    return ".ods" if b"META-INF/manifest.xml" in content else ".xlsx"
