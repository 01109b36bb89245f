#!/usr/bin/env bats
# A task that dies of a SIGKILL which is no OOM kill.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

kill_task_as_alice() {
	job=$(submit 'exec hog -a 600000 -r /work/up 30')
	within 10 test -e up
	pid=$(pgrep -u alice -x hog)
	cp /usr/bin/kill 'the killer'
	as_alice sh -c 'echo $$ >/work/sender; exec "/work/the killer" -KILL $0' "$pid"
	within 10 job_is "$job" FAILED
}

# bats test_tags=v1
@test "a SIGKILL from outside is said to be no OOM kill, with the peak" {
	cluster
	kill_task_as_alice
	said "$job" "^cgroup2x: task 0 \(pid $pid\) of step $job.batch died of SIGKILL on node1. No memory limit caused that.* at most 3[0-9]\.. MiB of memory. The job itself may have sent it"
	lacks "$(out "$job" | tr '[:upper:]' '[:lower:]')" 'oom|out of memory'
	equal "$(events .event)" sigkill
	[[ ! -d /sys/kernel/tracing/instances/cgroup2x ]]
}

# bats test_tags=v1,long
@test "with TraceKills the sender is named, and nobody else's tracing is touched" {
	cluster 2x:TraceKills=yes
	kill_task_as_alice
	uid=1000
	! grep -q ' info=0 ' /sys/kernel/tracing/instances/cgroup2x/trace || uid=unknown
	said "$job" "It was sent by the killer \(pid $(<sender), uid $uid\)\."
	equal "$(events '"\(.sender_command) \(.sender_uid // "unknown")"')" "the killer $uid"
	grep -q "pid=$pid grp" /sys/kernel/tracing/instances/cgroup2x/trace
	equal "$(</sys/kernel/tracing/set_event)" ''
	run -137 srun sh -c 'printf "a\nb" >/proc/self/comm; kill -KILL $$'
	matches "$output" 'It was sent by a.x0ab \(pid'
	run -137 srun sh -c 'ulimit -t 1; while :; do :; done'
	matches "$output" 'No memory limit.*The kernel sent it\.'
	run -1 srun --mem=40M hog 100
	lacks "$output" 'No memory limit'
	cluster
	[[ ! -d /sys/kernel/tracing/instances/cgroup2x ]]
	equal "$(</sys/kernel/tracing/kprobe_events)" ''
}

@test "a hard limit on CPU time is named" {
	cluster_spoil
	cluster
	run -137 srun sh -c 'ulimit -t 1; while :; do :; done'
	matches "$output" 'No memory limit.*If it set itself a hard limit on CPU time \(ulimit -t\) of 1 s'
	cluster_spoil
	# Tasks inherit the limit from slurmd, which must stay below it too.
	seconds=$(($(ps -o cputimes= -p "$(slurmd_pid)") + 3))
	prlimit --pid "$(slurmd_pid)" --cpu=$seconds
	run -137 srun --propagate=NONE sh -c 'while :; do :; done'
	matches "$output" "Its hard limit on CPU time \(ulimit -t\) is $seconds s\."
}

@test "an OOM kill of a child does not hide a later SIGKILL of the task" {
	cluster
	run -1 srun --mem=40M sh -c 'hog 100; kill -KILL $$'
	matches "$output" 'hog .* was killed.*task 0 .* did not choose this process.*A wrapper such as'
	lacks "$output" 'No memory limit'
}

# bats test_tags=v1,long
@test "no form of scancel, no time limit and no killing of children adds a line" {
	cluster
	stubborn='trap "" TERM; touch /work/up$SLURM_JOB_ID; exec sleep 600'
	declare -A jobs
	for how in '' '-s KILL' '--batch -s KILL' '--full -s KILL' limit; do
		jobs[-$how]=$(submit "$stubborn")
	done
	step=$(submit "srun sh -c '$stubborn'; true")
	for job in "${jobs[@]}" "$step"; do
		within 20 test -e "up$job"
	done
	scontrol update JobId="${jobs[-limit]}" EndTime=now+1
	for how in '' '-s KILL' '--batch -s KILL' '--full -s KILL'; do
		# shellcheck disable=SC2086 # several words, or none
		scancel $how "${jobs[-$how]}"
	done
	scancel "$step.0"
	run -0 srun sh -c 'sleep 600 & kill -KILL $!; wait; true'
	lacks "$output" cgroup2x
	within 60 queue_is_empty
	job_is "${jobs[-limit]}" TIMEOUT
	lacks "$(cat ./*.out)" cgroup2x
	equal "$(events .event)" ''
}
