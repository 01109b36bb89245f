#!/usr/bin/env bats
# PidsPerCpu, and fork bombs.

# shellcheck disable=SC2030,SC2031 # light_bomb sets job in the test that calls it

load common
# shellcheck source=testsuite/lab/guest/bomb.bash
. /lab/testsuite/lab/guest/bomb.bash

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

PATIENT=(KillWait=300 UnkillableStepTimeout=60)

bomb_is_gone() {
	! grep -qs 'populated 1' "$dir/cgroup.events"
}

# bomb MEMORY KIND: it must not get its KillWait. scripts/bench has the times.
bomb() {
	cluster "${PATIENT[@]}"
	neighbour=$(submit 'while sleep 0.2; do echo >>/work/ticks; done')
	light_bomb "$@"
	between 1 "$(<"$dir/pids.current")" 4096
	rm ticks
	within 10 test -s ticks
	scancel "$job"
	within 55 bomb_is_gone
	within 20 job_is_over "$job"
	job_is "$neighbour" RUNNING
	node_was_spared
}

@test "a fork bomb that fills 100M spares its neighbour, and scancel ends it" {
	bomb 100M bash
}

@test "a fork bomb that fills 400M spares its neighbour, and scancel ends it" {
	bomb 400M bash
}

@test "a fork bomb in 1500M stops at the cap, and scancel ends it" {
	bomb 1500M c
	said "$job" 'reached its limit of 4096 processes and threads'
}

@test "a fork bomb that fills its job has its kills told, and its step can be cancelled" {
	cluster "${PATIENT[@]}"
	light_bomb 100M bash 0
	within 40 said "$job" 'killed on node1'
	within 10 logged "step $job.0 may be a fork bomb"
	equal "$(<"$dir/memory.max")" $((100 << 20))
	equal "$(<"$dir/../../memory.max")" $((164 << 20))
	scancel "$job.0"
	within 55 bomb_is_gone
	job_is "$job" RUNNING
}

@test "without a cap, a fork bomb that fills its job is still ended by scancel" {
	cluster UnkillableStepTimeout=60 2x:PidsPerCpu=0
	light_bomb 100M bash
	equal "$(<"$dir/../../memory.max")" $((100 << 20))
	scancel "$job"
	within 55 bomb_is_gone
	within 20 job_is_over "$job"
	node_was_spared
}

@test "a step at its cap keeps its KillWait only if a task has a handler" {
	cluster "${PATIENT[@]}" 2x:PidsPerCpu=210
	mkfifo -m 666 gate
	deaf=$(submit --mem=200M 'trap "" TERM; exec spawn -w 600000 220')
	saver=$(submit --mem=200M 'trap "read _ </work/gate; echo saved; exit" TERM
		spawn -w 600000 220 & wait')
	for job in "$deaf" "$saver"; do
		within 20 said "$job" 'reached its limit of 210'
	done
	scancel "$saver"
	sleep 2
	scancel "$deaf"
	within 20 job_is "$deaf" CANCELLED
	within 10 logged "sent SIGKILL to 210 processes of step $deaf.batch: its job has ended, and it looks like a fork bomb"
	timeout 5 sh -c 'echo >gate'
	within 10 said "$saver" saved
}
