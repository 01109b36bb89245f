#!/usr/bin/env bats
# CGROUP2X_MEMORY_SIGNAL.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

export CGROUP2X_MEMORY_SIGNAL=USR1@60
COUNTS='n=0; trap "n=\$((n + 1))" USR1'
AWAITS='until wait; do :; done; echo "had $n"'

# bats test_tags=core,v1
@test "a step is signalled once when its own memory passes the threshold, and never for page cache" {
	cluster
	run -0 srun --mem=60M sh -c 'churn write 200 2 /work/file'
	equal "$output" ''
	# A job with the same limit could reach it first, with slurmstepd's memory.
	job=$(submit --mem=200M 'exec sleep 600')
	within 20 job_is "$job" RUNNING
	run -0 srun --jobid="$job" --mem=60M bash -c "$COUNTS; hog -a 3000 45 & $AWAITS"
	matches "$output" '^cgroup2x: step [0-9]+.0 holds [0-9.]+ MiB on node1 that cannot be reclaimed, over 60% of its limit of 60.0 MiB. Signal USR1 is sent to its tasks.
had 1$'
	equal "$(events '[.event, .signal, .percent, .limit_bytes, .batch_only] | @csv')" '"memory_signal","USR1",60,62914560,false'
}

# bats test_tags=v1
@test "with B: only the batch shell is signalled, once, for the job's limit or for a step's" {
	cluster
	for memory in 60M 200M; do
		job=$(CGROUP2X_MEMORY_SIGNAL=B:USR1@60 submit --mem=$memory "$COUNTS; srun --mem=60M hog -a 3000 45 & $AWAITS")
		within 30 job_is "$job" COMPLETED
		equal "$(count "$(out "$job")" 'sent to the batch shell')" 1
		equal "$(grep -v cgroup2x: "/work/$job.out")" 'had 1'
	done
}

@test "without B: a script's commands that have no handler are spared, and its srun's tasks get one signal" {
	cluster
	echo "$COUNTS; hog -a 3000 45 & $AWAITS" >counts.sh
	for command in bash 'srun bash'; do
		job=$(submit --mem=70M "exec bash -c 'trap : EXIT; $command /work/counts.sh | cat; echo script goes on'")
		within 30 job_is "$job" COMPLETED
		equal "$(count "$(out "$job")" cgroup2x:)" 1
		equal "$(grep -v cgroup2x: "/work/$job.out" | xargs)" 'had 1 script goes on'
	done
}

@test "the threshold is of the request where more is allowed, and a step that starts above it is spared" {
	cluster cgroup:AllowedRAMSpace=200
	job=$(submit --mem=60M 'hog -a 600000 -r /work/up 45 & until [ -e /work/up ]; do sleep 0.2; done; srun sleep 2 && echo saved')
	within 30 job_is "$job" COMPLETED
	said "$job" 'over 60% of its limit of 60.0 MiB. No process'
	said "$job" saved
}

@test "a memory signal that cannot be sent is explained, and the job runs" {
	cluster
	CGROUP2X_MEMORY_SIGNAL=USR3@90 run -0 srun true
	matches "$output" 'CGROUP2X_MEMORY_SIGNAL cannot be "USR3@90"; there is no such signal'
	CGROUP2X_MEMORY_SIGNAL=B:USR1@60 run -0 srun --mem=60M hog -a 3000 45
	matches "$output" 'signal USR1 has not reached a batch shell'
}

@test "the two worked examples save their place, requeue themselves and finish" {
	cluster
	unset CGROUP2X_MEMORY_SIGNAL
	jobs=()
	for example in /lab/etc/cgroup2x-checkpoint.{sh,py}; do
		jobs+=("$(as_alice sbatch --parsable -o /work/%j.out "$example")")
	done
	for job in "${jobs[@]}"; do
		within 60 said "$job" 'saved at'
		within 30 job_is "$job" PENDING
		start_again "$job"
	done
	for job in "${jobs[@]}"; do
		within 60 job_is "$job" COMPLETED
		matches "$(out "$job")" 'cannot be reclaimed.*saved at .*finished'
	done
	no_event '.event == "oom_kill"'
}

@test "launchers are left alone, their commands get the signal once, and the line names them" {
	cluster
	echo "$COUNTS; hog -a 3000 45 & $AWAITS" >counts.sh
	printf '%s\n' /work/counts.sh /dev/null >inputs
	for launch in '' srun; do
		job=$(submit --mem=70M "$launch xargs -a /work/inputs -P1 -n1 -t bash")
		within 30 job_is "$job" COMPLETED
		said "$job" 'Signal USR1 is sent to bash \(pid [0-9]+\)\.$'
		matches "$(out "$job")" 'had 1.bash /dev/null'
	done
}

# bats test_tags=long
@test "the ranks of mpirun get the signal once" {
	command -v mpirun >/dev/null || skip 'this guest has no MPI'
	cluster
	echo "$COUNTS; hog -a 5000 60 & $AWAITS" >counts.sh
	job=$(submit -n2 --mem=200M 'mpirun --oversubscribe -n 2 bash /work/counts.sh')
	within 90 job_is_over "$job"
	equal "$(grep '^had' "$job.out" | xargs)" 'had 1 had 1'
}

@test "with Enforce=no the memory signal is only told of" {
	cluster 2x:Enforce=no
	run -0 srun --mem=60M hog -a 3000 45
	matches "$output" 'would have been sent to its tasks, but Enforce=no'
}
