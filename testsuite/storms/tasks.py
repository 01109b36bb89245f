"""What the Python jobs of the storm tests do in their tasks."""

import ctypes
import errno
import os
import signal
import socket
import struct

LIBC = ctypes.CDLL(None, use_errno=True)
TOO_BIG = 300


def take(megabytes):
    """Touch that much memory. A task that is too big makes itself the victim."""
    if megabytes >= TOO_BIG:
        with open("/proc/self/oom_score_adj", "w", encoding="ascii") as score:
            score.write("1000")
    return b"x" * (megabytes << 20)


# A freeze makes these two calls fail with EINTR. Python would try them again.
def recv_times_out(seconds):
    one, other = socket.socketpair()
    with one, other:
        one.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 0, int(seconds * 1e6)))
        LIBC.recv(one.fileno(), ctypes.create_string_buffer(1), 1, 0)
        return ctypes.get_errno() == errno.EAGAIN


def semop_times_out(seconds):
    semaphore = LIBC.semget(0, 1, 0o600)
    LIBC.semtimedop(semaphore, struct.pack("Hhh", 0, -1, 0), 1, struct.pack("ll", 0, int(seconds * 1e9)))
    timed_out = ctypes.get_errno() == errno.EAGAIN
    LIBC.semctl(semaphore, 0, 0)
    return timed_out


def fork(task):
    """Run task in a bare fork, whose exit code is what task returns."""
    pid = os.fork()
    if not pid:
        os._exit(task())
    return pid


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def reap_in_handler():
    """After a hold, this handler would run before the wait and take the status away."""
    def reap(*_):
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            pass

    signal.signal(signal.SIGCHLD, reap)
