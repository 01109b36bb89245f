#!/bin/bash
# A job that leaks, and so saves its place and requeues itself before it is killed.
#SBATCH --export=ALL,CGROUP2X_MEMORY_SIGNAL=B:USR1@60
#SBATCH --mem=40M --requeue --open-mode=append

checkpoint=checkpoint.$SLURM_JOB_ID
warned='' leak=() first=1
[[ ! -e $checkpoint ]] || first=$(<"$checkpoint")

# The shell runs a trap between commands. Start a long one with &, and wait for it.
trap 'warned=yes' USR1

for ((item = first; item <= 36; item++)); do
	if [[ $warned ]]; then
		echo "$item" >"$checkpoint"
		echo "saved at item $item"
		exec scontrol requeue "$SLURM_JOB_ID"
	fi
	# Your work goes here.
	printf -v 'leak[item]' %1000000s ''
	sleep 0.1
done
rm -f "$checkpoint"
echo "finished, with ${#leak[@]} items in this run"
