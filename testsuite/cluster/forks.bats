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

# bomb MEMORY COMMAND. Under emulation the kernel alone can take a quarter of a
# minute to tear thousands of processes down, so the time is only printed.
bomb() {
	cluster UnkillableStepTimeout=120
	neighbour=$(submit 'while sleep 0.2; do echo >>/work/ticks; done')
	job=$(submit --mem="$1" "touch /work/up; until [ -e /work/go ]; do sleep 0.1; done; exec $2")
	within 10 test -e up
	# Later, ps and pgrep would wait for the bomb's processes.
	dir=$(realpath "$(cgroup_of "$(stepd_of "$job.batch")")/../user")
	touch go
	within 90 has_hit_a_limit "$dir"
	sleep 2
	between 1 "$(<"$dir/pids.current")" 4096
	rm ticks
	within 10 test -s ticks
	start=$(now_ms)
	scancel "$job"
	within 100 not grep -qs 'populated 1' "$dir/cgroup.events"
	echo "# gone $(($(now_ms) - start)) ms after scancel" >&3
	within 20 job_is_over "$job"
	job_is "$neighbour" RUNNING
	within 10 node_is_up
}

SHELL_BOMB="bash -c 'b() { b | b & }; b 2>/dev/null; sleep 600'"

@test "a fork bomb that fills 100M spares its neighbour, and scancel ends it" {
	bomb 100M "$SHELL_BOMB"
}

@test "a fork bomb that fills 400M spares its neighbour, and scancel ends it" {
	bomb 400M "$SHELL_BOMB"
}

@test "a fork bomb in 1500M stops at the cap, and scancel ends it" {
	bomb 1500M 'spawn bomb'
	said "$job" 'reached its limit of 4096 processes and threads'
}
