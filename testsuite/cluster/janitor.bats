#!/usr/bin/env bats
# Nothing outlives its job, and nothing else is touched.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2030,SC2031 # a helper runs in the shell of its test

load common

was_asked_twice() {
	(($(controller_calls JOB_INFO_SINGLE) >= $1 + 2))
}

# bats test_tags=core,v1
@test "what a dead slurmstepd left is killed once its job has ended, and not before" {
	cluster
	calls=$(controller_calls JOB_INFO_SINGLE)
	orphan 3
	within 30 was_asked_twice "$calls"
	equal "$(pgrep -c -x orphan)" 3
	scancel "$job"
	within 25 all_is_clean
	within 10 has_event '.action == "removed"'
	equal "$(events '[.event, .action, .stepd, .processes, .user] | @csv' | xargs)" \
		'sweep,terminated,gone,4,alice sweep,removed,gone,0,alice'
	node_was_spared
}

# bats test_tags=core,v1
@test "what a dead slurmstepd left is cleaned up with the controller down" {
	cluster
	job=$(submit 'trap "" TERM; touch /work/up; exec sleep 600')
	within 15 test -e up
	kill -KILL "$(stepd_of "$job.batch")"
	scancel "$job"
	within 10 job_is "$job" CANCELLED
	controller_stop
	alice_runs sleep
	within 20 no_job_cgroups
	not alice_runs sleep
}

tidy_up() {
	[[ -z ${held:-} ]] || kill -CONT "${held[@]}" 2>/dev/null || true
	# scancel cannot reach a step that has no allocation.
	touch /work/go
}

janitor_sleeps() {
	local before
	before=$(switches "$(janitors)/status")
	sleep "$1"
	(($(switches "$(janitors)/status") == before))
}

# bats test_tags=core,v1
@test "running jobs cost the janitor no wake-up and no call, even with a stopped slurmstepd" {
	# An earlier test's drain would leave a timer, before Slurm 23.11.
	cluster_spoil
	slurmd_stop
	rm -f /var/spool/slurmd/cgroup2x.state
	cluster
	calls=$(controller_calls)
	for name in stopped talkative; do
		script='exec sleep 600'
		[[ $name != talkative ]] || script='dd if=/dev/zero of=/work/cache bs=1M count=80 status=none
			srun --mem=60M sh -c "cat /work/cache >/dev/null; while :; do cat /etc/passwd; done" >/dev/null'
		declare "$name=$(submit "touch /work/$name; $script")"
		within 10 test -e $name
	done
	timeout 100 srun -Z -w node1 sh -c 'echo $PPID >/work/stepd; until [ -e /work/go ]; do sleep 0.2; done' 3>&- &
	within 20 test -s stepd
	# shellcheck disable=SC2154 # declared above
	within 20 stepd_of "$talkative.0"
	# shellcheck disable=SC2154
	held=("$(stepd_of "$stopped.batch")" "$(<stepd)")
	kill -STOP "${held[@]}"
	janitor_catches_up
	within 15 polls "$(janitors)"
	janitor_sleeps 11
	kill -CONT "${held[@]}"
	touch go
	wait $!
	equal "$(controller_calls)" "$calls"
	scancel -u alice
	within 20 all_is_clean
	no_event true
}

# bats test_tags=core,v1
@test "the janitor is not blind after a reconfigure in place" {
	since 23.11 && skip "Slurm reconfigures in place before 23.11, which the run on 22.05 covers"
	cluster
	cluster_spoil
	printf 'NodeName=spare%d NodeAddr=127.0.0.3 State=FUTURE\n' {1..200} >>"$SLURM_CONF"
	orphan 1
	# The notes of a step wake the janitor in the midst of each reconfigure.
	dir=$(cgroup_of "$(pgrep -x orphan)" freezer)
	(while [[ ! -e enough ]]; do touch "${dir%/user/*}"; done) 3>&- &
	for _ in {1..12}; do
		kill -HUP "$(slurmd_pid)"
		within 10 slurmd_answers
	done
	touch enough
	wait $!
	scancel "$job"
	within 25 all_is_clean
	not logged 'janitor cannot'
}

# bats test_tags=long
@test "what a dead slurmstepd left drains the node if it cannot be killed" {
	cluster "$PROGRAM"
	freeze
	orphan '-f /scratch/x 1'
	scancel "$job"
	within 30 reason_is_ours
	matches "$(node_reason)" "step $job.batch has 1 stuck process: pid [0-9]+ \(orphan\)"
	within 10 test -s program
	# An administrator who resumes it all the same is not overruled.
	within 15 has_event '.event == "drain"'
	within 20 has_note drained "$(job_cgroups)/step_batch"
	scontrol update NodeName=node1 State=RESUME
	slurmd_stop
	: >"$SLURMD_LOG"
	slurmd_start
	within 15 logged 'UnkillableStepTimeout is over'
	janitor_catches_up
	node_was_spared
	equal "$(<program)" "$job 4294967291"
}

# bats test_tags=v1,long
@test "what the stock pair left is cleared after the switch, and its running jobs are not" {
	cluster pair=stock
	running=$(submit 'touch /work/running; until [ -e /work/go ]; do sleep 0.2; done')
	orphan 2
	scancel "$job"
	within 15 job_is "$job" CANCELLED
	alice_runs orphan
	cluster
	within 15 not alice_runs orphan
	job_is "$running" RUNNING
	touch go
	within 10 job_is "$running" COMPLETED
	within 10 all_is_clean
}

# bats test_tags=v1,long
@test "a job's cgroup that is busy in one controller is removed once it is free" {
	[[ $HIERARCHY == v1 ]] || skip 'only cgroup v1 has a tree for each controller'
	cluster
	orphan 1
	sleep 600 3>&- &
	stranger=$!
	echo "$stranger" >"$(job_cgroups | grep /memory/)/cgroup.procs"
	scancel "$job"
	within 25 has_event '.action == "removed"'
	throughout 4 not no_job_cgroups
	kill "$stranger"
	within 20 all_is_clean
}

# bats test_tags=core,v1
@test "the janitor works in a daemonized slurmd, and after a reconfigure" {
	needs_reconfigure
	cluster
	cluster_spoil
	slurmd_stop
	slurmd_start_daemonized
	first=$(slurmd_pid)
	within 10 has_janitor
	echo EventLog=/work/moved.jsonl >/etc/slurm/cgroup2x.conf
	# A reconfigure in place shows only as a new time, in whole seconds.
	within 5 is_after "$EPOCHSECONDS"
	scontrol reconfigure
	if since 23.11; then within 20 is_gone "$first"; else within 20 logged 'got reconfigure request'; fi
	within 20 slurmd_answers
	orphan 1
	scancel "$job"
	within 25 all_is_clean
	within 10 grep -qs sweep moved.jsonl
	within 10 has_janitor
	slurmd_stop
	not pgrep -x slurmd
}

@test "a requeued job's new run is not taken for its old one" {
	cluster
	job=$(submit --requeue 'if [ "$SLURM_RESTART_COUNT" ]; then touch /work/again
		until [ -e /work/go ]; do sleep 0.2; done; echo survived
		else spawn -n orphan 1; touch /work/up; sleep 600; fi')
	within 10 test -e up
	# With the janitor out of the way, the new run finds the old cgroup.
	cluster proctrack=stock
	kill -KILL "$(stepd_of "$job.batch")"
	scontrol requeuehold "$job"
	within 15 job_is "$job" PENDING
	alice_runs orphan
	scontrol update JobId="$job" StartTime=now
	# slurmd refuses a credential of the same second as the revocation.
	within 15 is_after "$EPOCHSECONDS"
	cluster
	scontrol release "$job"
	within 30 test -e again
	within 15 not alice_runs orphan
	janitor_catches_up
	within 20 janitor_is_idle
	touch go
	within 15 job_is "$job" COMPLETED
	said "$job" survived
	within 15 all_is_clean
}

# bats test_tags=long
@test "KillWait is left to a job that checkpoints, and a long epilog is left alone" {
	printf '#!/bin/sh\nsleep 8; touch /work/epilog-done\n' >/var/tmp/epilog
	chmod +x /var/tmp/epilog
	cluster KillWait=30 Epilog=/var/tmp/epilog
	job=$(submit 'trap "sleep 14; touch /work/saved; exit" TERM; touch /work/up; sleep 600 & wait')
	# This one's slurmstepd will stick, and the janitor must still wait.
	stuck=$(submit -o /scratch/out 'trap "" TERM; touch /work/up2; exec sleep 600')
	within 10 test -e up -a -e up2
	pid=$(pgrep -P "$(stepd_of "$stuck.batch")")
	freeze
	start=$SECONDS
	scancel "$job" "$stuck"
	within 20 test -e saved
	within 15 test -e epilog-done
	equal "$(events .event)" ''
	within 50 not grep -qs 'State:.S' "/proc/$pid/status"
	between 60 $((SECONDS - start)) 75
	thaw
	within 20 all_is_clean
	not node_is_drained
}

open_files() {
	find "/proc/$(slurmd_pid)/fd" -mindepth 1 | wc -l
}

few_are_pending() {
	(($(squeue -h -t PD -u alice | wc -l) < 3))
}

has_no_more_files_than() {
	(($(open_files) <= $1))
}

# bats test_tags=v1,long
@test "under churn nothing leaks, nobody is hurt, and the controller is asked nothing needless" {
	if [[ $HIERARCHY == v2 ]]; then cluster; else cluster PrologFlags=Contain; fi
	running=$(submit 'sleep 600')
	suspended=$(submit 'touch /work/up; sleep 600')
	within 10 test -e up
	scontrol suspend "$suspended"
	before=$(controller_calls)
	srun true
	within 20 janitor_is_idle
	equal "$(controller_calls)" "$before"
	files=$(open_files)

	RANDOM=1 total=100
	[[ $HIERARCHY == v2 ]] || total=30
	previous=() spared=() all=()
	for ((i = 0; i < total; i++)); do
		script='spawn 1 >/dev/null'
		# A step that starts while another is cleaning up.
		((i % 10)) || script='srun --overlap spawn 5 >/dev/null & srun --overlap true && srun --overlap true && wait $!'
		after=${previous[i % 4]:+--dependency=afterany:${previous[i % 4]}}
		previous[i % 4]=$(submit ${after:+"$after"} "$script")
		all+=("${previous[i % 4]}")
		if ((i % 10 && RANDOM % 2)); then
			(sleep "$((RANDOM % 2)).$((RANDOM % 10))" && scancel "${previous[i % 4]}") 3>&- 2>/dev/null &
		else
			spared+=("${previous[i % 4]}")
		fi
		within 30 few_are_pending
	done
	wait
	for job in "${previous[@]}"; do
		within 60 job_is_over "$job"
	done
	equal "$(squeue -h -t all -j "$(IFS=, && echo "${spared[*]}")" -o %T | sort -u)" COMPLETED
	equal "$(pgrep -c -u alice -x sleep)" 2
	scancel "$running" "$suspended"
	within 30 all_is_clean
	within 10 has_no_more_files_than "$files"
	within 15 not pgrep -f "^slurmstepd: \[($(IFS='|' && echo "${all[*]}"))\."
	not logged 'resource busy|oom.kill event'
	no_event '.event != "sweep" or .action != "removed"'
	node_was_spared
}
