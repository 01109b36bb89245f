#!/usr/bin/env bats
# A drain is lifted when it may be, and never an administrator's.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

tidy_up() {
	[[ -z ${controller:-} ]] || kill -CONT "$controller"
}

# bats test_tags=v1
@test "AutoResume waits for every job's stuck processes, also across a restart" {
	cluster "${HEALING[@]}"
	hang_fuse
	freeze
	first=$(submit --no-requeue 'spawn -f /scratch/x 1')
	second=$(submit --no-requeue 'spawn -w 1000 -f /hung/x 1')
	within 20 reason_is_ours
	within 10 queue_is_empty
	slurmd_stop
	slurmd_start
	thaw
	within 10 reason_has "step $second.batch * FUSE"
	equal "$(events 'select(.event == "unkillable").job' | sort -n | xargs)" "$first $second"
	slurmd_stop
	kill "$(<hangfs.pid)"
	slurmd_start
	within 15 node_is_up
	within 10 has_event '.event == "resume"'
	equal "$(wc -l <program)" 2
	within 15 all_is_clean
}

stays_drained_for() {
	thaw
	within 10 no_job_cgroups
	within 40 janitor_is_idle
	node_is_drained
	equal "$(node_reason)" "$1"
	no_event '.event == "resume"'
}

# bats test_tags=v1
@test "an administrator's earlier drain keeps its reason, and is not resumed" {
	cluster "${HEALING[@]}"
	stick_leftover
	scontrol update NodeName=node1 State=DRAIN Reason='bad DIMM'
	within 20 has_event '.event == "drain" and .foreign'
	stays_drained_for 'bad DIMM'
}

@test "a health check's later drain is not resumed" {
	cluster "${HEALING[@]}"
	stick_leftover
	within 20 reason_is_ours
	within 10 queue_is_empty
	scontrol update NodeName=node1 State=DRAIN Reason='NHC: scratch is hung'
	stays_drained_for 'NHC: scratch is hung'
}

@test "a drain is made and lifted although the controller was down for a while" {
	cluster "${HEALING[@]}"
	reads=$(controller_calls NODE_INFO_SINGLE)
	stick_leftover
	within 10 has_read_the_node $((reads + 1))
	controller_stop
	within 10 has_event '.event == "unkillable"'
	# A call to the controller is under way, and slurmd does not wait for it.
	within 20 pgrep -x cg2x-call
	start=$(now_ms)
	slurmd_stop
	between 0 $(($(now_ms) - start)) 8000
	not logged 'fatal'
	controller_start
	slurmd_start
	within 40 reason_is_ours
	thaw
	within 30 node_is_up
}

# bats test_tags=core,long
@test "an administrator's drain outlasts a step that has another timeout than the present one" {
	cluster 2x:AutoResume=yes UnkillableStepTimeout=1
	short=$(submit --no-requeue 'touch /work/up; until [ -e /work/go ]; do sleep 0.2; done; touch /scratch/y')
	within 10 test -e up
	cluster 2x:AutoResume=yes
	stick_leftover
	within 20 reason_is_ours
	within 10 job_is_over "$job"
	thaw
	within 15 node_is_up
	equal "$(node_reason)" none
	within 10 has_event '.event == "resume"'
	: >"$EVENTS"

	scontrol update NodeName=node1 State=DRAIN Reason='bad DIMM'
	freeze
	touch go
	within 10 is_stuck
	scancel "$short"
	within 20 has_event '.event == "drain" and .foreign'
	stays_drained_for 'bad DIMM'
}

# bats test_tags=long
@test "a node that is to be powered down is not resumed" {
	cluster 2x:AutoResume=yes SuspendProgram=/bin/true ResumeProgram=/bin/true SuspendTime=3600
	busy=$(submit 'sleep 600')
	stick_leftover
	within 20 reason_is_ours
	within 10 job_is_over "$job"
	within 10 not stepd_of "$job.batch"
	reason=$(node_reason)
	scontrol update NodeName=node1 State=POWER_DOWN_ASAP
	reads=$(controller_calls NODE_INFO_SINGLE)
	thaw
	within 10 has_event '.action == "removed"'
	within 20 has_read_the_node $((reads + 3))
	matches "$(scontrol show node node1)" 'State=[A-Z]+\+DRAIN'
	equal "$(node_reason)" "$reason"
	no_event '.event == "resume"'
	# The next test's controller forgets the request.
	scancel "$busy"
	within 10 queue_is_empty
	controller_stop
	rm /run/lab-controller /var/spool/slurmctld/node_state*
}

has_read_the_node() {
	(($(controller_calls NODE_INFO_SINGLE) >= $1))
}

shows_stuck() {
	[[ $(cgroup2x status) == *"$1.batch is stuck: 1 process"* ]]
}

requeue_over_stuck_process() {
	cluster
	freeze
	job=$(submit --requeue 'if [ "$SLURM_RESTART_COUNT" ]; then touch /work/again; sleep 600
		else spawn -f /scratch/x 1; fi')
	within 20 reason_is_ours
	within 10 not stepd_of "$job.batch"
	job_is "$job" PENDING || scontrol requeue "$job"
	within 10 job_is "$job" PENDING
	start_again "$job"
	scontrol update NodeName=node1 State=RESUME
	within 30 test -e again
	shows_stuck "$job"
}

# bats test_tags=long
@test "a requeued job is not called stuck for an earlier run's process that has gone" {
	requeue_over_stuck_process
	slurmd_stop
	within 10 not has_janitor
	thaw
	within 10 not pgrep -x spawn
	kill -KILL "$(stepd_of "$job.batch")"
	within 5 not stepd_of "$job.batch"
	run cgroup2x status
	matches "$output" "$job.batch"
	lacks "$output" stuck
	slurmd_start
	scancel "$job"
	within 30 all_is_clean
}

# bats test_tags=long
@test "a requeued job's new tasks are not counted among the stuck when its slurmstepd dies" {
	requeue_over_stuck_process
	kill -KILL "$(stepd_of "$job.batch")"
	within 5 not stepd_of "$job.batch"
	shows_stuck "$job"
	thaw
	scancel "$job"
	within 30 all_is_clean
}

# bats test_tags=v1
@test "a process stays stuck although its requeued job has come back to the node" {
	requeue_over_stuck_process
	slurmd_stop
	: >"$SLURMD_LOG"
	slurmd_start
	within 15 logged 'UnkillableStepTimeout is over'
	no_event '.event == "slow_exit"'
	thaw
	within 10 has_event '.event == "slow_exit" and .overdue'
	within 15 cgroup2x status
	job_is "$job" RUNNING
	equal "$(count "$(events .event)" unkillable)" 1
	node_was_spared
}

@test "slurmd exits cleanly in the middle of a call to the controller" {
	cluster
	stick_leftover
	controller=$(pgrep -o -x slurmctld)
	kill -STOP "$controller"
	within 15 pgrep -x cg2x-call
	start=$(now_ms)
	slurmd_stop
	between 0 $(($(now_ms) - start)) 8000
	logged 'shutdown completing'
	within 6 not pgrep -r D,R,S -x cg2x-call
	kill -CONT "$controller"
	slurmd_start
}
