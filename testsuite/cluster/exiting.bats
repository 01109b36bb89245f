#!/usr/bin/env bats
# A process that is stuck in its exit, as in a GPU driver or an NFS close. New
# kernels leave it out of cgroup.procs, and let its cgroup be removed.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# The last close of a removed file has to write to the file system.
HOLD_FILE='exec 3>/scratch/f; rm /scratch/f; touch /work/up; exec sleep 600'

# start_and_freeze SCRIPT: sets job and pid.
start_and_freeze() {
	cluster 2x:AutoResume=yes
	job=$(submit --no-requeue "$1")
	within 15 test -e up
	within 5 alice_runs sleep
	pid=$(pgrep -n -u alice -x sleep)
	freeze
}

is_named_recorded_and_resumed() {
	within 30 reason_is_ours
	matches "$(node_reason)" "step $job.batch has 1 stuck process: pid $pid \(sleep\), state D in .*frozen file system"
	within 5 has_event '.event == "unkillable"'
	equal "$(events 'select(.event == "unkillable") | [.processes, .stuck[0].tid, .stuck[0].exiting] | @csv')" "1,$pid,true"
	matches "$(cgroup2x status)" "is stuck.*pid $pid \(sleep\)"
	lacks "$(log)$(<"/proc/$pid/cgroup")" '0 processes left|deleted'
	node_is_drained
	thaw
	within 20 node_is_up
	within 20 all_is_clean
}

# bats test_tags=stuck,long
@test "a task that is stuck in its exit is named, recorded and resumed" {
	start_and_freeze "$HOLD_FILE"
	scancel "$job"
	is_named_recorded_and_resumed
}

# bats test_tags=stuck,long
@test "so is a child in the background" {
	mkfifo -m 666 go
	start_and_freeze "($HOLD_FILE) & read -r _ </work/go"
	echo >go
	within 30 not stepd_of "$job.batch" >/dev/null
	is_named_recorded_and_resumed
}

# bats test_tags=stuck,long
@test "so is a task whose slurmstepd is dead, and its cgroup stays" {
	start_and_freeze "$HOLD_FILE"
	kill -KILL "$(stepd_of "$job.batch")"
	scancel "$job"
	is_named_recorded_and_resumed
}
