"""Windows' job objects, which hold a process and all that it starts, as a group does on Unix.

`taskkill /T` would not do, since it misses a process whose parent has ended.
"""

import sys

CREATE_SUSPENDED = 0x4  # a flag for starting a process
PROCESS_ALL_ACCESS = 0x1FFFFF

if sys.platform == "win32":
    import ctypes
    import weakref
    from ctypes.wintypes import HANDLE

    KERNEL = ctypes.WinDLL("kernel32")
    KERNEL.CreateJobObjectW.restype = KERNEL.OpenProcess.restype = HANDLE

    class WindowsJob:
        """Takes a process that was started suspended, so that it has no child yet, and runs it."""

        def __init__(self, process_id: int) -> None:
            self.handle = HANDLE(KERNEL.CreateJobObjectW(None, None))
            weakref.finalize(self, KERNEL.CloseHandle, self.handle)
            process = HANDLE(KERNEL.OpenProcess(PROCESS_ALL_ACCESS, False, process_id))
            KERNEL.AssignProcessToJobObject(self.handle, process)
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
            KERNEL.CloseHandle(process)

        def end(self) -> None:
            KERNEL.TerminateJobObject(self.handle, 1)
