"""honest.py CASE: honest work among OOM kills. Prints "result" for each good task."""

import fcntl
# join() would import this while the first task is being killed. Under either
# pair, the kernel can then kill the process that allocates as well.
import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
import time

from tasks import TOO_BIG, fork, reap_in_handler, recv_times_out, semop_times_out, take, wait

FORKING = multiprocessing.get_context("fork")


def result(is_good=True):
    if is_good:
        os.write(1, b"result\n")


def work(megabytes):
    take(megabytes)
    time.sleep(0.1)
    return 0


def processes(timeout=None):
    for number in range(60):
        process = FORKING.Process(target=work, args=(3 if number % 4 else TOO_BIG,))
        process.start()
        process.join(timeout)
        result(process.exitcode == 0)


def pool_timeout():
    with FORKING.Pool(1) as pool:
        for number in range(44):
            try:
                result(pool.apply_async(work, (3 if number % 2 else TOO_BIG,)).get(timeout=3) == 0)
            except multiprocessing.TimeoutError:
                pass


def pool_replaces():
    with FORKING.Pool(1) as pool:
        sizes = [TOO_BIG if number % 8 < 3 else 3 for number in range(40)]
        answers = [pool.apply_async(work, (size,)) for size in sizes]
        answers[-1].wait()
        for answer in answers:
            result(answer.ready())


def interruptible():
    def task(number):
        kept = take(3 if number % 2 else TOO_BIG)
        return not (kept and (recv_times_out if number % 4 == 1 else semop_times_out)(0.3))

    for number in range(40):
        result(wait(fork(lambda: task(number))) == 0)


def instant_forks():
    for number in range(40):
        result(wait(fork(lambda: 0 if number % 2 else not take(TOO_BIG))) == 0)


def lock():
    """The main process shares a lock with workers, some of which die holding it."""
    def locked(task):
        with open("lock", "w", encoding="ascii") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            return task()

    def launch():
        for number in range(30):
            result(wait(fork(lambda: locked(lambda: work(3 if number % 2 else TOO_BIG)))) == 0)
        return 0

    launcher, longest = fork(launch), 0
    while not os.waitpid(launcher, os.WNOHANG)[0]:
        began = time.monotonic()
        locked(lambda: None)
        longest = max(longest, time.monotonic() - began)
        time.sleep(0.05)
    result(longest < 5)


def ranks():
    """Rank 0 is a true retry loop for as long as rank 1 works."""
    if os.environ["SLURM_PROCID"] == "0":
        loop = subprocess.Popen(["hog", "-f", str(TOO_BIG)])
        while not os.path.exists("done"):
            time.sleep(0.2)
        loop.kill()
        return
    for _ in range(30):
        began = time.monotonic()
        result(wait(fork(lambda: time.sleep(0.3) or work(3))) == 0 and time.monotonic() - began < 3)
    open("done", "w", encoding="ascii").close()


def reaper():
    reap_in_handler()
    for _ in range(14):
        result(subprocess.run(["hog", str(TOO_BIG)], check=False).returncode == -signal.SIGKILL)


def thread_timeout():
    """As Java's waitFor does it: a thread waits, and the caller has a timeout."""
    for _ in range(14):
        thread = threading.Thread(target=subprocess.run, args=(["hog", str(TOO_BIG)],))
        thread.start()
        thread.join(3)
        result(not thread.is_alive())


{"processes": processes, "join-timeout": lambda: processes(10), "pool-timeout": pool_timeout,
 "pool-replaces": pool_replaces, "interruptible": interruptible, "lock": lock, "ranks": ranks,
 "instant-forks": instant_forks, "reaper": reaper, "thread-timeout": thread_timeout}[sys.argv[1]]()
