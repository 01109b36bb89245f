"""random_job.py SEED: run the job that this seed stands for, in the present folder.

It has one or two launchers of good and bad tasks, and a main process that shares
a lock with them. It prints what each launcher saw of each task. Under any plugins
that do no harm, that is the same text.
"""

import fcntl
import os
import random
import signal
import subprocess
import sys
import threading
import time

from tasks import TOO_BIG, fork, reap_in_handler, recv_times_out, semop_times_out, take, wait

# No task takes this long, and no lock is held for this long.
PATIENCE = 20


def with_lock(task):
    with open("lock", "w", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        return task()


# Each kind of task, for a bare fork and as a command. An exit code of 4 is EINTR.
TASKS = {
    "bad": (lambda: not take(TOO_BIG), f"choom -n 1000 hog {TOO_BIG}"),
    "bad-locked": (lambda: with_lock(lambda: not take(TOO_BIG)), f"flock lock choom -n 1000 hog {TOO_BIG}"),
    "instant": (lambda: 0, "true"),
    "good": (lambda: time.sleep(0.15) or not take(3), "hog -a 150 3"),
    "fails": (lambda: 3, "false"),
    "locked": (lambda: with_lock(lambda: not take(3)), "flock lock hog 3"),
    "recv": (lambda: 0 if take(3) and recv_times_out(0.2) else 4, "hog -a 200 3"),
    "semop": (lambda: 0 if take(3) and semop_times_out(0.2) else 4, "hog -a 200 3"),
}


def draw_tasks(dice):
    """Runs of bad tasks, long enough at times to be a retry loop, with others between."""
    tasks = []
    while len(tasks) < 12:
        run = dice.choice([1, 1, 2, 3, 6, 8])
        tasks += [dice.choice(["bad", "bad", "bad-locked"])] * run
        tasks += dice.choices(list(TASKS)[2:], k=dice.randint(1, 3))
        # Without some progress, two long runs would add up to waits of minutes.
        tasks += ["good"] * (run > 3)
    return tasks


def command(task):
    return TASKS[task][1].split()


def forks(task):
    return wait(fork(TASKS[task][0]))


def runs(task):
    return subprocess.run(command(task), check=False).returncode


def runs_with_timeout(task):
    return subprocess.run(command(task), timeout=PATIENCE, check=False).returncode


def runs_under_timeout(task):
    return subprocess.run(["timeout", str(PATIENCE), *command(task)], check=False).returncode


def runs_in_shell(task):
    return os.waitstatus_to_exitcode(os.system(f"{TASKS[task][1]}; exit $?"))


def falls_back(task):
    return subprocess.run(f"{TASKS[task][1]} || true", shell=True, check=False).returncode


def polls(task):
    pid = fork(TASKS[task][0])
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        time.sleep(0.03)
    return os.waitstatus_to_exitcode(ended[1])


def reads_pipe(task):
    return subprocess.run(command(task), capture_output=True, check=False).returncode


def forks_nested(task):
    return wait(fork(lambda: abs(forks(task))))


def one_by_one(launch):
    """Between two tasks, the launcher itself makes a call that a freeze would interrupt."""
    return lambda tasks: [(launch(task), recv_times_out(0.01)) for task in tasks]


def beside_thread(tasks):
    """Another thread goes on working while the main one waits."""
    verdicts, done = [], threading.Event()

    def work():
        # The main thread blocks SIGCHLD while it forks, and that would bring it here.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        while not done.is_set():
            verdicts.append(recv_times_out(0.1))

    thread = threading.Thread(target=work)
    thread.start()
    codes = one_by_one(runs)(tasks)
    done.set()
    thread.join()
    return [*codes, all(verdicts)]


def in_thread(tasks):
    codes = []
    thread = threading.Thread(target=lambda: codes.extend(one_by_one(runs)(tasks)))
    thread.start()
    thread.join()
    return codes


def without_waiting(tasks):
    pids = [time.sleep(0.3) or fork(TASKS[task][0]) for task in tasks]
    return [wait(pid) for pid in pids]


def two_at_a_time(tasks):
    codes, running = {}, {}
    for number, task in [*enumerate(tasks), (None, None), (None, None)]:
        if len(running) == 2 or (task is None and running):
            pid, status = os.wait()
            codes[running.pop(pid)] = os.waitstatus_to_exitcode(status)
        if task:
            running[fork(TASKS[task][0])] = number
    return sorted(codes.items())


def with_reaper(tasks):
    """A task that fails at once can lose its status to the handler under any plugins."""
    reap_in_handler()
    return [runs(task) for task in tasks if task != "fails"]


def script(shell, line):
    def launch(tasks):
        text = "".join(f"{line.format(TASKS[task][1])}; echo $?\n" for task in tasks)
        return subprocess.run([*shell.split(), "-c", text], stdout=subprocess.PIPE, text=True,
                              check=False).stdout.split()
    return launch


LAUNCHERS = {
    **{launch.__name__: one_by_one(launch) for launch in (
        forks, runs, runs_with_timeout, runs_under_timeout, runs_in_shell, falls_back, polls,
        reads_pipe, forks_nested)},
    **{launch.__name__: launch for launch in (
        beside_thread, in_thread, without_waiting, two_at_a_time, with_reaper)},
    "dash": script("dash", "{}"),
    "bash": script("bash", "{}"),
    "bash_sleep": script("bash", "sleep 0.1; {}"),
    "bash_pipeline": script("bash -o pipefail", "{} | cat"),
    "bash_wait": script("bash", "{} & wait $!"),
}


def start_launcher(number, name, tasks):
    def launch():
        with open(f"seen.{number}", "w", encoding="ascii") as seen:
            print(name, tasks, *LAUNCHERS[name](tasks), sep="\n  ", file=seen)
        return 0
    return fork(launch)


def main():
    dice = random.Random(int(sys.argv[1]))
    names = dice.choices(list(LAUNCHERS), k=dice.choice([1, 1, 2]))
    pids = [start_launcher(number, name, draw_tasks(dice)) for number, name in enumerate(names)]
    longest = 0
    while pids:
        began = time.monotonic()
        with_lock(lambda: None)
        longest = max(longest, time.monotonic() - began)
        time.sleep(0.1)
        pids = [pid for pid in pids if not os.waitpid(pid, os.WNOHANG)[0]]
    for number in range(len(names)):
        with open(f"seen.{number}", encoding="ascii") as seen:
            print(seen.read() or sys.exit("a launcher has died"), end="")
    print("the main process", "ran on" if longest < PATIENCE else "stalled")


main()
