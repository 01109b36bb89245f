#!/usr/bin/env bats
# The cause of a job's death, in its AdminComment.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2030,SC2031 # a helper runs in the shell of its test

load common
load ../lab/guest/accounting

ON=2x:JobComment=yes

finish() {
	job=$(submit "$@")
	within 40 job_is_over "$job"
}

tidy_up() {
	pkill -CONT -x slurmctld || true
	accounting_stop
}

# bats test_tags=core,v1
@test "a kill that ends the job at once is in its comment, and a healthy job sends nothing" {
	cluster $ON
	before=$(controller_calls 'UPDATE_JOB|JOB_INFO_SINGLE')
	srun true
	equal "$(controller_calls 'UPDATE_JOB|JOB_INFO_SINGLE')" "$before"
	run -1 srun --mem=40M /usr/local/bin/hog -n 'a|b' 100
	job=$(last_job)
	matches "$(job_comment "$job")" "^cgroup2x: step $job.0 on node1: a.x7cb \(3[0-9].[0-9] MiB(, task 0)?\) was killed: (step|job) $job(.0)? reached its memory limit of 40.0 MiB \[oom_kill\]$"
}

@test "many kills in many steps cost two calls, and a policy's ending outranks them" {
	cluster $ON
	before=$(controller_calls UPDATE_JOB)
	finish --mem=40M 'for i in 1 2 3; do srun sh -c "hog 100; hog 100"; done
		CGROUP2X_OOM_POLICY=kill-step srun hog 100; srun hog 100'
	matches "$(job_comment "$job")" "step $job.3 on node1: ended by OomPolicy; hog .*\[oom_kill, ended\]$"
	equal "$(($(controller_calls UPDATE_JOB) - before))" 2
}

# bats test_tags=long
@test "a job gets its comment when a cold start has reused its id" {
	cluster $ON
	finish --mem=40M 'hog 100'
	first=$job
	controller_stop
	rm -rf /var/spool/slurmctld/*
	slurmd_stop
	rm -f "$SPOOL"/cred_state*
	configure $ON FirstJobId="$first"
	controller_start
	slurmd_start
	finish --mem=40M 'hog 100'
	equal "$job" "$first"
	matches "$(job_comment "$job")" '\[oom_kill\]$'
}

@test "a site's own comment stays, and without JobComment none is written" {
	cluster $ON
	job=$(submit --hold --mem=40M 'hog 100')
	scontrol update JobId="$job" AdminComment='{"gpus":0}'
	scontrol release "$job"
	within 20 job_is "$job" OUT_OF_MEMORY
	equal "$(job_comment "$job")" '{"gpus":0}'
	cluster
	finish --mem=40M 'hog 100'
	equal "$(job_comment "$job")" ''
}

@test "the process cap and a stranger's SIGKILL are in the comment" {
	cluster $ON 2x:PidsPerCpu=20
	finish -c1 'spawn 40'
	matches "$(job_comment "$job")" 'reached its limit of 20 processes and threads \[pids_limit\]$'
	finish 'kill -9 $$'
	matches "$(job_comment "$job")" 'task 0 died of a SIGKILL from an unknown sender.*\[sigkill\]$'
}

@test "a controller that hangs holds up no task's exit for long" {
	cluster $ON
	srun --mem=40M sh -c 'touch up; until [ -e go ]; do sleep 0.2; done; hog 100' >srun.out 2>&1 &
	within 15 test -e up
	pkill -STOP -x slurmctld
	touch go
	# Without a limit of ours, this would take MessageTimeout, which is 10 s.
	if since 26.05; then
		# Slurm itself then waits for the controller, before it tells srun.
		within 8 grep -q 'Detected 1 oom_kill' srun.out
	else
		within 8 grep -q 'task 0: Out Of Memory' srun.out
	fi
	pkill -CONT -x slurmctld
	wait $! || true
}

# bats test_tags=long
@test "the comment of a requeued job is that of its latest run in trouble" {
	cluster $ON
	job=$(submit --requeue --mem=40M '[ -z "$SLURM_RESTART_COUNT" ] || kill -9 $$; hog 100; sleep 2; scontrol requeue $SLURM_JOB_ID; sleep 60')
	within 30 said "$job" REQUEUE
	within 30 job_is "$job" PENDING
	start_again "$job"
	within 60 job_is "$job" FAILED
	matches "$(job_comment "$job")" '\[sigkill, restart 1\]$'
}

@test "sacct shows the owner of an array which of its tasks was killed, stormed and thrashed" {
	[[ $LAB_PREFIX == /usr ]] || skip "this Slurm may lack the plugin for MariaDB"
	configure
	accounting_start
	cluster "${ACCOUNTING[@]}" 2x:OomStormAction=kill 2x:OomStormRounds=2 2x:ThrashAction=kill 2x:ThrashWindow=4
	run -0 cgroup2x check
	matches "$output" 'note +job_comment .*Set JobComment=yes'
	echo JobComment=yes >>/etc/slurm/cgroup2x.conf
	churn write 200 0 /work/big
	sync && echo 1 >/proc/sys/vm/drop_caches
	job=$(submit -o /dev/null --array=1-4%1 --mem=40M 'case $SLURM_ARRAY_TASK_ID in
		1) hog 100 ;; 2) until hog 100; do :; done ;; 3) churn mapped 200 60 /work/big ;; esac')
	within 90 has_accounted_comment "${job}_3"
	within 20 all_is_clean
	matches "$(accounted_comment "${job}_1")" "^cgroup2x: step ${job}_1.batch on node1: hog .* 40.0 MiB \[oom_kill\]$"
	matches "$(accounted_comment "${job}_2")" 'ended by OomStormAction after 3 OOM kills in a row .* hog .* 40.0 MiB \[storm, ended\]$'
	matches "$(accounted_comment "${job}_3")" 'ended by ThrashAction .* 40.0 MiB \[thrash, ended\]$'
	equal "$(accounted_comment "${job}_4")" ''
}
