"""The add-in's VBA played in Python, for what LibreOffice can't show: it hands a macro an error cell as 0."""

from priorsheet.errors import ExcelError
from priorsheet.excel.dispatcher import Dispatcher
from priorsheet.functions import ERROR_NUMBERS


def as_com(error: ExcelError) -> int:
    return 0x800A0000 + ERROR_NUMBERS[error] - 2**32


def press(command, choice="", call=None, **requests):
    """Runs a command, answering each request with the function of its name. Gives what the user was told."""
    call, told, answer = call or Dispatcher().call, [], (None,)
    requests |= {"tell": told.append}
    call("start", (command, choice))
    while (reply := call("poll", answer))[0] == 0 and not reply[1][0]:
        request = reply[1][2]
        answer = (request and requests[request[0]](*request[1:])) or (None,)
    call("finish", (None,))
    return [*told, reply[1]] if reply[0] else told
