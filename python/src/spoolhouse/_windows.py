"""Windows cannot replace one program with another, so the command waits for Node there."""

import ctypes
import signal
import subprocess
from ctypes.wintypes import HANDLE

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000


def run_as_own(command: list[str]) -> int:
    """Returns its exit status. However this process ends, the command ends with it."""
    kernel = ctypes.CDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = HANDLE
    job = HANDLE(kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags come after two 64-bit times.
    limits = (ctypes.c_uint64 * 18)(0, 0, _KILL_ON_CLOSE)
    kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    kernel.AssignProcessToJobObject(job, HANDLE(kernel.GetCurrentProcess()))
    # Node gets the console's Ctrl-C too, and stops in its own time.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)
