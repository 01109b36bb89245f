#!/usr/bin/env bats
# Nothing outlives its job, and nothing else is touched.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# orphan SCRIPT: run it, with a process left behind, and kill its slurmstepd.
orphan() {
	rm -f up
	job=$(submit "${@:2}" "spawn -n orphan $1; touch /work/up; exec sleep 600")
	within 15 test -e up
	kill -KILL "$(stepd_of "$job.batch")"
}

janitors() {
	cat "/proc/$(slurmd_pid)"/task/*/comm | grep -c cg2x-janitor
}

rpcs() {
	sdiag | awk '/REQUEST_(JOB_INFO_SINGLE|NODE_INFO_SINGLE|UPDATE_NODE) .*count/ { print $1, $(NF - 2) }' | sort
}

# bats test_tags=core,v1
@test "what a dead slurmstepd left is killed once its job has ended, and not before" {
	cluster
	orphan 3
	sleep 4
	equal "$(pgrep -c -x orphan)" 3
	scancel "$job"
	within 25 all_is_clean
	within 10 has_event '.action == "removed"'
	equal "$(events '[.event, .action, .stepd, .processes, .user] | @csv' | xargs)" \
		'sweep,killed,gone,4,alice sweep,removed,gone,0,alice'
	node_was_spared
}

@test "what a dead slurmstepd left drains the node if it cannot be killed" {
	cluster "$PROGRAM"
	freeze
	orphan '-f /scratch/x 1'
	scancel "$job"
	within 30 reason_is_ours
	matches "$(node_reason)" "step $job.batch has 1 stuck process: pid [0-9]+ \(orphan\)"
	within 10 test -s program
	# An administrator who resumes it all the same is not overruled.
	within 5 has_event '.event == "drain"'
	sleep 2
	scontrol update NodeName=node1 State=RESUME
	slurmd_stop
	: >"$SLURMD_LOG"
	slurmd_start
	within 15 logged 'UnkillableStepTimeout is over'
	sleep 3
	node_was_spared
	equal "$(<program)" "$job 4294967291"
}

# bats test_tags=v1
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

# bats test_tags=core,v1
@test "the janitor works in a daemonized slurmd, and after a reconfigure" {
	cluster
	cluster_spoil
	slurmd_stop
	slurmd_start_daemonized
	first=$(slurmd_pid)
	equal "$(janitors)" 1
	echo EventLog=/work/moved.jsonl >/etc/slurm/cgroup2x.conf
	scontrol reconfigure
	if since 23.11; then within 20 is_gone "$first"; else sleep 2; fi
	within 20 slurmd_answers
	orphan 1
	scancel "$job"
	within 25 all_is_clean
	within 10 grep -qs sweep moved.jsonl
	equal "$(janitors)" 1
	slurmd_stop
	not pgrep -x slurmd
}

@test "a requeued job's new run is not taken for its old one" {
	cluster
	job=$(submit --requeue 'if [ "$SLURM_RESTART_COUNT" ]; then touch /work/again; sleep 8; echo survived
		else spawn -n orphan 1; touch /work/up; sleep 600; fi')
	within 10 test -e up
	# With the janitor out of the way, the new run finds the old cgroup.
	cluster proctrack=stock
	kill -KILL "$(stepd_of "$job.batch")"
	scontrol requeuehold "$job"
	within 15 job_is "$job" PENDING
	alice_runs orphan
	scontrol update JobId="$job" StartTime=now
	sleep 1
	cluster
	scontrol release "$job"
	within 30 test -e again
	within 3 not alice_runs orphan
	within 15 job_is "$job" COMPLETED
	said "$job" survived
	within 5 all_is_clean
}

@test "KillWait is left to a job that checkpoints, and a long epilog is left alone" {
	printf '#!/bin/sh\nsleep 8; touch /work/epilog-done\n' >/var/tmp/epilog
	chmod +x /var/tmp/epilog
	cluster KillWait=30 Epilog=/var/tmp/epilog
	job=$(submit 'trap "sleep 14; touch /work/saved; exit" TERM; touch /work/up; sleep 600 & wait')
	# This one's slurmstepd will stick, and the janitor must still wait.
	stuck=$(submit -o /scratch/out 'touch /work/up2; exec sleep 600')
	within 10 test -e up -a -e up2
	pid=$(pgrep -P "$(stepd_of "$stuck.batch")")
	freeze
	start=$SECONDS
	scancel "$job" "$stuck"
	within 20 test -e saved
	within 15 test -e epilog-done
	equal "$(events .event)" ''
	within 15 not grep -qs 'State:.S' "/proc/$pid/status"
	between 30 $((SECONDS - start)) 36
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
	before=$(rpcs)
	srun true
	sleep 3
	equal "$(rpcs)" "$before"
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
	within 5 not pgrep -f "^slurmstepd: \[($(IFS='|' && echo "${all[*]}"))\."
	not logged 'resource busy|oom.kill event'
	not has_event '.event != "sweep" or .action == "killed"'
	node_was_spared
}
