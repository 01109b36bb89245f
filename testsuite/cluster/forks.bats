#!/usr/bin/env bats
# PidsPerCpu, and fork bombs.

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

bomb_has_grown() {
	said "$1" 'reached its limit of|was killed'
}

bomb() {
	cluster UnkillableStepTimeout=60
	neighbour=$(submit 'while sleep 0.2; do echo >>/work/ticks; done')
	job=$(submit --mem="$1" 'exec spawn bomb')
	within 90 bomb_has_grown "$job"
	sleep 1
	start=$(now_ms)
	scancel "$job"
	within 60 not stepd_of "$job.batch" >/dev/null
	between 0 $(($(now_ms) - start)) 10000
	echo "# gone $(($(now_ms) - start)) ms after scancel" >&3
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
