#!/usr/bin/env bats
# What slurmstepd starts beside the job: task epilogs, and SPANK plugins' own.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

DETACHED='</dev/null >/dev/null 2>&1'

with_spank() {
	echo 'required /usr/local/bin/spank_hooks.so' >/etc/slurm/plugstack.conf
	cluster "$@"
}

tidy_up() {
	rm -f /etc/slurm/plugstack.conf
	pkill -KILL -x helper || true
}

shows_helper() {
	[[ $(cgroup2x status) == *'is left over'*'1 process is'*'(helper)'* ]]
}

# bats test_tags=core,v1
@test "a SPANK plugin's helper that outlives the job is named and killed" {
	# It ignores SIGTERM, so that status has all of KillWait to see it.
	with_spank KillWait=6
	echo "trap '' TERM; spawn -n helper 1 $DETACHED" >spank-exit
	srun true
	pid=$(pgrep -x helper)
	within 15 shows_helper
	within 20 logged "sent SIGKILL to .* of step [0-9]+.helpers|sent SIGKILL to 1 helper .* such as pid $pid \(helper\)"
	within 10 all_is_clean
	is_gone "$pid"
	node_was_spared
}

# bats test_tags=long
@test "a helper that the OOM killer may not touch is killed although it starves slurmstepd" {
	with_spank
	echo "(echo -1000 >/proc/self/oom_score_adj; exec setsid hog -n helper -a 600000 400) $DETACHED &" >spank-exit
	job=$(submit --mem=100M 'touch /work/up; exec sleep 600')
	within 10 test -e up
	scancel "$job"
	within 40 logged 'sent SIGKILL to 1 helper .* \(helper\)'
	within 30 all_is_clean
	not pgrep -x helper
}

# bats test_tags=v1,long
@test "a helper that cannot be killed drains the node with its pid" {
	with_spank
	freeze
	echo "spawn -n helper -f /scratch/x 1 $DETACHED" >spank-exit
	srun true
	within 40 reason_is_ours
	reason_has "pid $(pgrep -x helper) (helper), state D"
	thaw
	within 10 all_is_clean
}

# bats test_tags=core
@test "a user's task epilog is capped, and its fork bomb is killed" {
	cluster 2x:PidsPerCpu=50
	cat >epilog.sh <<-END
		#!/bin/bash
		dir=/sys/fs/cgroup\$(cut -d: -f3 /proc/self/cgroup)
		setsid spawn bomb $DETACHED &
		while read -r _ refused <\$dir/pids.events && ((!refused)); do :; done
		read -r count <\$dir/pids.current
		echo \$count >>/work/counts
	END
	chmod +x epilog.sh
	run -0 srun --task-epilog=/work/epilog.sh true
	equal "$(<counts)" 50
	within 15 all_is_clean
	lacks "$output" cgroup2x
}

# write_epilog COMMAND: a task epilog that runs that, and then leaves a file.
write_epilog() {
	printf '#!/bin/sh\n%s; touch /work/done$SLURM_PROCID\n' "$1" >epilog.sh
	chmod 755 epilog.sh
}

start_with_epilog() {
	job=$(submit 'srun --task-epilog=/work/epilog.sh sh -c "echo \$\$ >/work/up; exec sleep 600"; true')
	within 15 test -s up
}

@test "a task epilog that runs after a SIGKILL is no slow exit" {
	cluster UnkillableStepTimeout=30
	write_epilog 'sleep 4'
	start_with_epilog
	scancel -s KILL "$job.0"
	within 30 all_is_clean
	[[ -e done0 ]]
	no_event true
}

@test "a SIGKILL spares the task epilog that it sets off, however soon that starts" {
	cluster UnkillableStepTimeout=30
	write_epilog 'sleep 1'
	start_with_epilog
	# On one CPU, the task and the thread that waits for it go before the killer.
	cpu=$(ps -o psr= -p "$(<up)")
	for pid in "$(<up)" "$(stepd_of "$job.0")"; do
		taskset -a -pc $((cpu)) "$pid" >/dev/null
		chrt --fifo --reset-on-fork -p 1 "$pid"
	done
	scancel -s KILL "$job.0"
	within 30 all_is_clean
	[[ -e done0 ]]
}

# epilog_outlasts_ending COMMAND: task 1 runs that. Task 0 then exits, and its
# epilog waits until task 1 has been ended for an OOM kill.
epilog_outlasts_ending() {
	write_epilog 'touch /work/up; while ps -o s= -p $(cat /work/pid) | grep -qv Z; do sleep 0.2; done; sleep 0.5'
	cat >task.sh <<-END
		if [ \$SLURM_PROCID = 0 ]; then
			until [ -s /work/pid ]; do sleep 0.2; done
			exit
		fi
		$1
		echo \$\$ >/work/pid
		until [ -e /work/up ]; do sleep 0.2; done
		until hog 100; do sleep 0.2; done
	END
	job=$(submit -n2 --mem=200M 'srun --mem=40M --task-epilog=/work/epilog.sh sh /work/task.sh')
	within 40 job_is_over "$job"
	[[ -e done0 && -e done1 ]]
}

@test "a step that is ended at its first OOM kill lets a task epilog finish" {
	cluster 2x:OomPolicy=kill-step
	epilog_outlasts_ending true
}

@test "a step that is ended for a storm lets a task epilog finish" {
	cluster 2x:OomStormAction=kill 2x:OomStormRounds=1
	epilog_outlasts_ending 'hog 100'
}

is_not_called_stuck() {
	lacks "$(cgroup2x status)" stuck && not logged 'after SIGKILL'
}

@test "a task epilog that a kill has spared is not called stuck when its slurmstepd dies" {
	cluster 2x:OomPolicy=kill-step
	write_epilog 'touch /work/up; sleep 600'
	job=$(submit --mem=200M 'srun --mem=40M --task-epilog=/work/epilog.sh hog 100; sleep 600')
	within 15 test -e up
	within 3 said "$job" 'The whole step is ended'
	kill -KILL "$(stepd_of "$job.0")"
	throughout 5 is_not_called_stuck
	pgrep -x epilog.sh
	scancel "$job"
	within 30 all_is_clean
	has_event '.event == "sweep" and .action == "killed"'
	no_event '.event == "slow_exit" or .event == "unkillable"'
}
