# shellcheck shell=bash
# The soak's batch jobs, each with its right outcome. Only one runs at a time,
# since there is one file system to freeze, and one node to drain.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2154 # the driver sets mark

# shellcheck disable=SC2034 # with their weights, for the driver
JOB_KINDS=(job-oom:2 job-cancelled:2 job-cancelled-at-once:3
	job-cancelled-in-suspension:2 stepd-killed:3 stuck-briefly:3 stuck:2
	crowd-saves:2 saves-in-handler:2 saves-ignoring:2 saves-blocking:2
	late-sigterm:3 heterogeneous:3)

# start_job SCRIPT: returns once the script has run, and the job sleeps.
start_job() {
	job=$(submit --no-requeue "$1; echo >$mark.up; exec sleep 600")
	await up
}

finish_job() {
	within 60 job_is_over "$job"
	output=$(cat "/work/$job.out" 2>/dev/null)
	judge_state "$(job_state "$job")" "$1"
}

finish_job_quietly() {
	finish_job "$1"
	judge_kills 0
	judge_words
}

run_job_oom() {
	job=$(submit --mem=40M 'hog 100; true')
	finish_job OUT_OF_MEMORY
	judge_kills 1
	judge_words 'was killed on node1: .* reached its memory limit of 40' oom_kill
}

run_job_cancelled() {
	start_job 'trap "" TERM; spawn -n left 5'
	scancel "$job"
	finish_job_quietly CANCELLED
}

run_job_cancelled_at_once() {
	job=$(submit 'spawn -n left 5; exec sleep 600')
	sleep "$((RANDOM % 2)).$((RANDOM % 10))"
	scancel "$job"
	finish_job_quietly CANCELLED
}

run_job_cancelled_in_suspension() {
	start_job 'spawn -n left 2'
	scontrol suspend "$job"
	within 20 is_frozen || fault state 'it was never frozen'
	scancel "$job"
	finish_job_quietly CANCELLED
}

# start_script SCRIPT: returns once it has written $0.up.
start_script() {
	echo "$1" >"$mark.script"
	job=$(submit --no-requeue --mem=100M "exec bash -c '. $mark.script' $mark")
	await up
}

expect_saved_work() {
	finish_job_quietly CANCELLED
	[[ -e $mark.saved ]] || fault state 'its work was lost'
}

# cancel_and_expect_work SCRIPT: it writes $0.saved 2 s after SIGTERM, or after
# $0.go.
cancel_and_expect_work() {
	start_script "$1"
	scancel "$job"
	touch "$mark.go"
	expect_saved_work
}

SAVE_IN_HANDLER='trap "trap \"\" TERM; sleep 2; : >$0.saved; exit" TERM
	echo >$0.up; sleep 600 & wait'
SAVE='echo >$0.up; until [ -e $0.go ]; do sleep 0.2; done; sleep 2; : >$0.saved'

run_crowd_saves() {
	cancel_and_expect_work 'trap "" TERM; spawn -n left 300
		dd if=/dev/zero of=$0.data bs=1M count=110 status=none; '"$SAVE"
}

run_saves_in_handler() {
	cancel_and_expect_work "$SAVE_IN_HANDLER"
}

run_saves_ignoring() {
	cancel_and_expect_work "trap '' TERM; $SAVE"
}

run_saves_blocking() {
	cancel_and_expect_work "exec env --block-signal=TERM bash -c '$SAVE' \$0"
}

# slurmstepd cannot pass the SIGTERM on until KillWait is over.
run_late_sigterm() {
	local stepd
	start_script "$SAVE_IN_HANDLER"
	stepd=$(stepd_of "$job.batch")
	kill -STOP "$stepd"
	scancel "$job"
	sleep $((9 + RANDOM % 6))
	kill -CONT "$stepd"
	expect_saved_work
}

job_has_no_cgroup() {
	! compgen -G "$CGROUP/system.slice/*slurmstepd.scope/job_$job" >/dev/null
}

# What is left after the 30 s that are promised is counted at the cycle's end.
run_stepd_killed() {
	start_job 'spawn -n left 2'
	kill -KILL "$(stepd_of "$job.batch")"
	scancel "$job"
	finish_job_quietly CANCELLED
	within 30 job_has_no_cgroup 2>/dev/null
}

# The janitor dies in the midst of its clean-up. Stock has none to lose.
run_janitor_killed() {
	local janitor
	start_job 'trap "" TERM; spawn -n left 2'
	kill -KILL "$(stepd_of "$job.batch")"
	scancel "$job"
	sleep "$((RANDOM % 13)).$((RANDOM % 10))"
	for janitor in $(janitors); do
		kill -KILL "${janitor#/proc/}"
	done
	finish_job_quietly CANCELLED
	within 30 job_has_no_cgroup 2>/dev/null
}

components_have_left() {
	[[ -z $(squeue -h -t PD,CF,R,CG -j "$job") ]]
}

# The kill belongs to the second component, which has the next id.
run_heterogeneous() {
	job=$(submit --no-requeue -p second --mem=60M : --mem=40M 'srun --het-group=1 hog 100; true')
	within 60 components_have_left
	output=$(<"/work/$job.out")
	judge_state "$(job_state "$job" | xargs)" 'COMPLETED COMPLETED'
	judge_kills 1
	job=$((job + 1)) step=0 judge_words 'was killed on node1: .* limit of 40' oom_kill
}

stick() {
	freeze
	job=$(submit --no-requeue "spawn -n left -f /scratch/x 1; echo >$mark.up")
	await up
}

run_stuck_briefly() {
	stick
	sleep $((1 + RANDOM % 8))
	thaw
	finish_job_quietly COMPLETED
}

reason_names_the_process() {
	[[ $(node_reason) == "Kill task failed: step $job.batch "*'(left)'* ]]
}

run_stuck() {
	judge_drains
	stick
	within 40 node_is_drained || fault drain 'missing'
	within 10 reason_names_the_process 2>/dev/null || fault unexplained "$(node_reason)"
	expect_record unkillable
	thaw
	within 60 job_is_over "$job" || fault state "it stays $(job_state "$job")"
	if [[ $PAIR == stock ]]; then
		scontrol update NodeName=node1 State=RESUME
	else
		within 30 node_is_up || fault drain 'never lifted'
	fi
	accept_drains
}
