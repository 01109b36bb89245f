#!/usr/bin/env bats
# A drain comes on time, and explains itself.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

has_swept() {
	has_event '.event == "sweep" and .action == "removed"'
}

waits_for_fuse() {
	[[ $(ps -L -u alice -o wchan:32=) == *request_wait_answer* ]]
}

# bats test_tags=core,v1,stuck
@test "a stuck leftover drains the node on time, with evidence, and is cleared when it exits" {
	cluster "$PROGRAM"
	freeze
	job=$(submit 'spawn -n dd -f /scratch/secret 2')
	within 20 reason_is_ours
	pid=$(pgrep -o -x dd)
	logged 'gave up waiting after 6\.[0-9] s: 2 processes left'
	equal "$(count "$(log)" "step $job.batch of user alice: 2 processes are still there .* no progress")" 2
	logged "pid $pid \(dd\), state D in percpu_rwsem_wait, uid 1000, system call creat on \"/scratch/secret\", mount \"/scratch\" \(ext4\); looks like a frozen file system; 2 threads alike"
	logged "stack of $pid: percpu_rwsem_wait (__percpu_down_read )?mnt_want_write "
	equal "$(events 'select(.event == "unkillable") | [.job, .user, .processes, .cause, .stuck[0].mount] | @csv')" \
		"$job,\"alice\",2,\"frozen_fs\",\"/scratch\""
	# From 23.11 to 25.05, and only there, stock requeues such a job.
	if since 23.11 && ! since 25.11; then expected=PENDING; else expected=COMPLETED; fi
	within 10 job_is "$job" $expected
	scancel "$job"
	# The janitor's own turn at the program and the drain comes at 11 s.
	within 30 stuck_for 11500
	janitor_catches_up
	equal "$(<program)" "$job 4294967291"
	equal "$(node_reason)" "Kill task failed: step $job.batch has 2 stuck processes: pid $pid (dd), state D in percpu_rwsem_wait; looks like a frozen file system"
	equal "$(count "$(events .event)" drain)" 1
	thaw
	within 15 has_swept
	no_job_cgroups
	logged "the last process of step $job.batch exited [1-9][0-9]+(\.[0-9])? s after SIGKILL"
	within 30 janitor_is_idle
	node_is_drained
}

# bats test_tags=v1
@test "a stuck task drains the node, and its name stays text" {
	cluster "$PROGRAM"
	hang_fuse
	cp /usr/local/bin/slippery $'a\n\e[2J"|\xff'
	# Only a thread is stuck; the main one has exited.
	job=$(submit 'exec /work/a?* headless /hung/x')
	within 10 pgrep -u alice -r Z
	within 10 waits_for_fuse
	scancel "$job"
	within 25 reason_is_ours
	matches "$(node_reason)" "^Kill task failed: step $job.batch has 1 stuck process: pid [0-9]+ \(a.x0a.x1b\[2J.x22.x7c.xff\), state D in request_wait_answer; looks like a FUSE file system; waiting on fuse from hangfs \(pid $(<hangfs.pid)\)\$"
	logged 'thread [0-9]+, uid 1000, system call creat on "/hung/x", waiting on mount "/hung" \(fuse.hangfs\)'
	not grep -q $'\e' "$SLURMD_LOG" "$EVENTS"
	equal "$(events 'select(.event == "unkillable").stuck[0].command')" 'a\x0a\x1b[2J\x22\x7c\xff'
	within 10 test -s program
	within 30 stuck_for 12500
	janitor_catches_up
	equal "$(wc -l <program)" 1
	reason_is_ours
	kill "$(<hangfs.pid)"
	within 20 all_is_clean
}

# bats test_tags=long
@test "1,000 stuck processes make a short report" {
	cluster 2x:PidsPerCpu=0
	freeze
	submit --no-requeue --mem=1500M 'spawn -f /scratch/x 1000'
	within 90 reason_is_ours
	matches "$(node_reason)" 'has 1000 stuck processes'
	between 4 "$(count "$(log)" cgroup2x:)" 16
	between 1 "$(wc -c <"$EVENTS")" 4000
	thaw
	within 90 all_is_clean
}

# bats test_tags=v1,long
@test "a slurmstepd that is stuck on the job's output is stood in for" {
	cluster "${HEALING[@]}"
	job=$(submit -o /scratch/out 'trap "" TERM; srun sleep 600 >/dev/null 2>&1 & sleep 600')
	within 10 stepd_of "$job.0"
	within 10 pgrep -P "$(stepd_of "$job.0")" -x sleep
	freeze
	start=$SECONDS
	scancel "$job"
	within 10 has_event '.event == "sweep" and .stepd == "unresponsive"'
	within 30 reason_is_ours
	# A KillWait before the janitor's SIGTERM and one after, and the timeout.
	between 16 $((SECONDS - start)) 31
	alice_has_no_processes
	matches "$(node_reason)" "pid $(stepd_of "$job.batch") \(slurmstepd\), state D in percpu_rwsem_wait; looks like a frozen"
	within 10 test -s program
	thaw
	within 15 has_event '.event == "resume"'
	not node_is_drained
	within 10 no_job_cgroups
	# If the controller's request has timed out, it asks again in a minute.
	within 150 all_is_clean
	equal "$(<program)" "$job 4294967291"
}

# bats test_tags=long
@test "under PrivateData=jobs a reason names no command and no FUSE daemon" {
	cluster PrivateData=jobs
	hang_fuse
	job=$(submit --no-requeue 'spawn -n secret -f /hung/x 1')
	within 25 reason_is_ours
	matches "$(node_reason)" 'pid [0-9]+, state D in request_wait_answer; looks like a FUSE file system; waiting on fuse$'
	logged '\(secret\).* from hangfs'
}

sinfo_calls() {
	controller_calls PARTITION_INFO
}

drained_metric() {
	cgroup2x metrics | sed -n 's/^cgroup2x_drained //p'
}

# bats test_tags=long
@test "the metrics see a bare drain, and stop asking once the node has been resumed by hand" {
	cluster
	stick_leftover
	within 20 reason_is_ours
	equal "$(drained_metric)" 1
	thaw
	within 20 all_is_clean
	within 30 janitor_is_idle
	scontrol update NodeName=node1 State=DRAIN Reason='Kill task failed'
	equal "$(drained_metric)" 1
	scontrol update NodeName=node1 State=RESUME
	equal "$(drained_metric)" 0
	calls=$(sinfo_calls)
	equal "$(drained_metric)" 0
	equal "$(sinfo_calls)" "$calls"
}
