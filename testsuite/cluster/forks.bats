#!/usr/bin/env bats
# PidsPerCpu, and fork bombs.

# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# bats test_tags=core
@test "the cap counts by CPU, leaves slurmstepd out, and is told once" {
	cluster 2x:PidsPerCpu=10
	job=$(submit -c2 'exec spawn -w 600000 50')
	within 10 said "$job" 'reached its limit of 20 processes and threads'
	equal "$(pgrep -c -u alice)" 20
	equal "$(count "$(out "$job")" cgroup2x)" 1
	equal "$(<"$(cgroup_of "$(stepd_of "$job.batch")")/pids.max")" max
}

@test "with Enforce=no the cap is only reported, and 0 turns it off" {
	cluster 2x:PidsPerCpu=10 2x:Enforce=no
	run -0 srun spawn 50
	matches "$output" 'had 51 processes and threads on node1. It would have been held to 10, but Enforce=no'
	cluster 2x:PidsPerCpu=0
	run -0 srun spawn 50
	lacks "$output" cgroup2x
}

has_hit_a_limit() {
	grep -qE '^(max|oom) [1-9]' "$1/pids.events" "${1%/step_*}/memory.events"
}

# With Slurm's own defaults for both times.
bomb() {
	cluster KillWait=30 UnkillableStepTimeout=60
	neighbour=$(submit 'while sleep 0.2; do echo >>/work/ticks; done')
	job=$(submit --mem="$1" 'echo $$ >/work/pid; sleep 1; exec spawn bomb')
	within 10 test -s pid
	# Later, ps and pgrep would wait for the bomb's processes.
	stepd=$(stepd_of "$job.batch")
	dir=$(cgroup_of "$stepd")/../user
	within 90 has_hit_a_limit "$(realpath "$dir")"
	sleep 3
	between 1 "$(<"$dir/pids.current")" 4096
	start=$(now_ms)
	scancel "$job"
	within 60 not grep -qs 'populated 1' "$dir/cgroup.events"
	echo "# gone $(($(now_ms) - start)) ms after scancel" >&3
	between 0 $(($(now_ms) - start)) 10000
	within 10 not alice_runs spawn
	job_is "$neighbour" RUNNING
	rm ticks
	within 3 test -s ticks
	within 10 node_is_up
}

@test "a fork bomb in 100M spares its neighbour and is gone 10 s after scancel" {
	bomb 100M
}

@test "a fork bomb in 400M spares its neighbour and is gone 10 s after scancel" {
	bomb 400M
}

@test "a fork bomb in 1500M spares its neighbour and is gone 10 s after scancel" {
	bomb 1500M
}
