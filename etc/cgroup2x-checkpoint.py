#!/usr/bin/env python3
# A job that leaks, and so saves its place and requeues itself before it is killed.
#SBATCH --export=ALL,CGROUP2X_MEMORY_SIGNAL=USR1@70
#SBATCH --mem=60M --requeue --open-mode=append
import os
import pathlib
import signal
import time

job = os.environ["SLURM_JOB_ID"]
checkpoint = pathlib.Path(f"checkpoint.{job}")
first = int(checkpoint.read_text()) if checkpoint.exists() else 1
leak = []

# The handler only takes note, so that the state is saved between two epochs.
warnings = []
signal.signal(signal.SIGUSR1, lambda number, frame: warnings.append(number))

for epoch in range(first, 61):
    if warnings:
        checkpoint.write_text(str(epoch))
        print(f"saved at epoch {epoch}", flush=True)
        os.execvp("scontrol", ["scontrol", "requeue", job])
    # Your work goes here.
    leak.append(b"x" * 1_000_000)
    time.sleep(0.1)

if checkpoint.exists():
    checkpoint.unlink()
print(f"finished, with {len(leak)} epochs in this run")
