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

@test "an adopted login's cap counts all of the job's CPUs" {
	cluster PrologFlags=Contain 2x:PidsPerCpu=100
	job=$(submit -c2 'touch /work/up; exec sleep 600')
	within 10 test -e up
	equal "$(<"$(cgroup_of "$(stepd_of "$job.extern")")/../user/pids.max")" 200
}

@test "with Enforce=no the cap is only reported, and 0 turns it off" {
	cluster 2x:PidsPerCpu=10 2x:Enforce=no
	run -0 srun spawn 50
	matches "$output" 'had 51 processes and threads on node1. It would have been held to 10, but Enforce=no'
	cluster 2x:PidsPerCpu=0
	run -0 srun spawn 50
	lacks "$output" cgroup2x
}

bomb_is_gone() {
	! grep -qs 'populated 1' "$dir/cgroup.events"
}

# bomb MEMORY KIND [SETTING...]: at Slurm's default UnkillableStepTimeout.
# scripts/bench has the times.
bomb() {
	cluster KillWait=5 UnkillableStepTimeout=60 "${@:3}"
	neighbour=$(submit 'while sleep 0.2; do echo >>/work/ticks; done')
	light_bomb "$1" "$2"
	(($# > 2)) || between 1 "$(<"$dir/pids.current")" 4096
	rm ticks
	within 10 test -s ticks
	equal "$(<"$dir/../../memory.max")" $((${1%M} << 20))
	scancel "$job"
	within 70 bomb_is_gone
	within 60 job_is_over "$job"
	job_is "$neighbour" RUNNING
	node_outlasted_bomb
}

@test "a fork bomb that fills 100M spares its neighbour, and scancel ends it" {
	bomb 100M bash
}

# bats test_tags=long
@test "a fork bomb that fills 200M spares its neighbour, and scancel ends it" {
	bomb 200M bash
}

# bats test_tags=long
@test "a fork bomb in 1500M stops at the cap, and scancel ends it" {
	bomb 1500M c
	said "$job" 'reached its limit of 4096 processes and threads'
}

# bats test_tags=long
@test "without a cap, a fork bomb that fills its job is still ended by scancel" {
	bomb 100M bash 2x:PidsPerCpu=0
}

@test "a step at its cap keeps its KillWait, with or without a handler" {
	cluster KillWait=300 2x:PidsPerCpu=210
	mkfifo -m 666 gate
	job=$(submit --mem=200M 'trap "" TERM; spawn -w 600000 220 & read _ </work/gate; echo saved')
	within 20 said "$job" 'reached its limit of 210'
	scancel "$job"
	within 10 said "$job" CANCELLED
	throughout 5 alice_runs spawn
	timeout 5 sh -c 'echo >gate'
	within 10 said "$job" saved
}
