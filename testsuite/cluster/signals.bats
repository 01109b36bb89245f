#!/usr/bin/env bats
# Signals, suspension and core dumps: what stock gets right stays right.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

start_catchers() {
	job=$(submit 'srun sh -c "slippery catch child /work/child &
		exec slippery catch \"my task) 1\" /work/task"')
	within 15 test -e task -a -e child
}

# bats test_tags=v1
@test "a signal reaches a task whose name has a space, and not its child" {
	cluster
	start_catchers
	scancel -s TERM "$job.0"
	within 15 grep -qx 15 task
	equal "$(<child)" ''
	lacks "$(scontrol listpids "$job.0")" $'\n'"$(stepd_of "$job.0") "
}

@test "SignalChildrenProcesses sends a signal to the child too" {
	cluster cgroup:SignalChildrenProcesses=yes
	start_catchers
	scancel -s USR1 "$job.0"
	within 15 grep -qx 10 task
	within 15 grep -qx 10 child
}

# bats test_tags=v1
@test "a task whose main thread has exited can be cancelled" {
	cluster KillWait=60
	job=$(submit 'exec slippery headless /work/up')
	within 10 test -e up
	scancel "$job"
	within 30 all_is_clean
}

ticks_stand_still() {
	local before
	before=$(wc -c <ticks)
	sleep 0.6
	(($(wc -c <ticks) == before))
}

# bats test_tags=v1,long
@test "suspend freezes detached children, and a suspended job can be cancelled" {
	cluster
	job=$(submit 'setsid sh -c "while sleep 0.1; do echo >>/work/ticks; done" & sleep 600')
	within 10 test -s ticks
	scontrol suspend "$job"
	within 15 ticks_stand_still
	scontrol resume "$job"
	within 15 not ticks_stand_still
	scontrol suspend "$job"
	within 15 ticks_stand_still
	scancel "$job"
	within 10 all_is_clean
	node_was_spared
}

is_dumping() {
	grep -qs 'CoreDumping:.1' "/proc/$(pgrep -x hog)/status"
}

# bats test_tags=v1,long
@test "a core dump survives scancel whole, also that of a task's child" {
	cluster UnkillableStepTimeout=60
	# The dump goes through a pipe that holds it up until we say so.
	printf '#!/bin/sh\nuntil [ -e /work/go ]; do sleep 0.2; done; wc -c >/work/size\n' >collect
	chmod +x collect
	echo '|/work/collect' >/proc/sys/kernel/core_pattern
	for script in 'exec hog -c 50' 'hog -c 50; true'; do
		rm -f go size
		job=$(submit "$script")
		within 10 is_dumping
		scancel "$job"
		throughout 4 is_dumping
		scancel -s KILL "$job" || true
		is_dumping
		touch go
		within 15 test -s size
		between $((50 << 20)) "$(<size)" $((60 << 20))
		within 15 all_is_clean
	done
	node_was_spared
}

# bats test_tags=v1,long
@test "a job carries on through a restart and a kill of slurmd" {
	cluster
	job=$(submit --mem=40M 'touch /work/up; until [ -e /work/go ]; do sleep 0.2; done; hog 100')
	within 10 test -e up
	slurmd_stop
	slurmd_start
	kill -KILL "$(slurmd_pid)"
	within 15 not unit_runs slurmd
	slurmd_start
	job_is "$job" RUNNING
	touch go
	within 10 job_is "$job" OUT_OF_MEMORY
	within 15 all_is_clean
}
