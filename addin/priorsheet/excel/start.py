"""The program that the bridge starts: xlwings' COM server, with priorsheet loaded. Windows only."""

import gc
import os
import sys
from importlib import import_module

import win32api
import win32con
import win32profile
import win32security

_USER_FOLDERS = ("TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_CONVERTED_BY_XLWINGS = ("pandas", "polars", "matplotlib", "plotly", "PIL")


def _mend_user_folders() -> None:
    """The DLL passes the environment as ANSI text. With TEMP misspelt, a model would be copied to a shared folder."""
    token = win32security.OpenProcessToken(
        win32api.GetCurrentProcess(), win32con.TOKEN_QUERY | win32con.TOKEN_DUPLICATE
    )
    for name, folder in win32profile.CreateEnvironmentBlock(token, False).items():
        if name.upper() in _USER_FOLDERS and not folder.isascii():
            os.environ[name] = folder


def _import_xlwings_alone() -> None:
    """It would import each library that it can convert, which takes seconds, and only plain values cross COM."""
    hidden = [name for name in _CONVERTED_BY_XLWINGS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module("xlwings")
    for name in hidden:
        del sys.modules[name]


def serve(clsid: str) -> None:
    # Reading a workbook makes millions of small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(100_000)
    _mend_user_folders()
    _import_xlwings_alone()
    # Before serving, so that a damaged installation is one failed start and not an error in every cell.
    import_module("priorsheet.excel.server")
    sys.modules["xlwings"].serve(clsid)


if __name__ == "__main__":
    serve(sys.argv[1])
