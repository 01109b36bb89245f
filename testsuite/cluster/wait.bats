#!/usr/bin/env bats
# The end of a step: everything is killed, waited for and removed.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# bats test_tags=core,v1
@test "a healthy job sees nothing and leaves nothing" {
	cluster
	run -0 srun -n2 echo hello
	equal "$output" $'hello\nhello'
	within 15 all_is_clean
	equal "$(<"$EVENTS")" ''
}

# bats test_tags=core,v1
@test "detached processes, however slippery, are gone when srun returns" {
	cluster
	sleep 60 3>&- &
	outsider=$!
	run -0 srun --mem=400M sh -c 'spawn -m 200 1; spawn -n "a) R 1 (" 50
		slippery hop </dev/null >/dev/null 2>&1
		slippery headless /work/headless </dev/null >/dev/null 2>&1 &
		until [ -e /work/headless ]; do sleep 0.1; done'
	is_cleared_by_slurmstepd
	lacks "$(ps -L -u alice -o s=)" '[DRST]'
	kill "$outsider"
	node_was_spared
}

@test "what a task epilog leaves behind is killed too" {
	cluster
	printf '#!/bin/sh\nspawn 1 >/work/epilog\n' >epilog.sh
	chmod +x epilog.sh
	run -0 srun --task-epilog=/work/epilog.sh true
	[[ -s epilog ]]
	is_cleared_by_slurmstepd
}

# bats test_tags=core,v1
@test "a process in cgroups that the job made is listed, killed and removed" {
	cluster
	cat >nest.sh <<-'END'
		BATS_VERSION='' . /lab/testsuite/cluster/common.bash
		for controller in freezer memory; do
			dir="$(cgroup_of $$ $controller)/my group/deeper"
			mkdir -p "$dir"
			echo $1 >"$dir/cgroup.procs"
		done
		[[ $HIERARCHY == v2 ]] || echo FROZEN >"$(cgroup_of $1 freezer)/freezer.state"
	END
	run -0 srun_as_root sh -c 'setsid sleep 600 </dev/null >/dev/null 2>&1 &
		echo $! >/work/pid; bash /work/nest.sh $!; scontrol listpids $SLURM_JOB_ID'
	matches "$output" $'\n'"$(<pid) "
	within 15 is_gone "$(<pid)"
	is_cleared_by_slurmstepd
	not logged 'resource busy'
}

@test "a process whose cgroup is too deep to be named belongs to its own job only" {
	cluster
	others=("$(submit 'sleep 600')")
	job=$(sbatch --parsable -o /work/%j.out --wrap 'cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
		name=$(printf "%0200d" 0)
		for level in $(seq 25); do mkdir $name && cd -P $name; done
		echo $$ >cgroup.procs && echo $$ >/work/pid && exec sleep 600')
	others+=("$(submit 'sleep 600')")
	within 10 test -s pid
	within 10 stepd_of "${others[1]}.batch"
	matches "$(scontrol pidinfo "$(<pid)")" "(JobId=|job id )${job}[ .]"
}

@test "a tree of cgroups 1,000 deep and 2,000 wide is removed" {
	cluster
	run -0 srun_as_root --mem=600M bash -c 'cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
		deep=$(printf "d/%.0s" {1..1000}); mkdir -p $deep w{1..2000}
		setsid sleep 600 </dev/null >/dev/null 2>&1 &
		echo $! | tee /work/pid >$deep/cgroup.procs'
	within 20 all_is_clean
	is_gone "$(<pid)"
}

has_killed_again() {
	(($(count "$(log)" 'SIGKILL again') >= $1))
}

# bats test_tags=v1
@test "the wait ends as soon as a stuck leftover does, whatever the timeout" {
	cluster UnkillableStepTimeout=3600 SlurmdDebug=debug
	freeze
	job=$(submit 'spawn -f /scratch/x 1')
	# The sixth repeat comes at 7.9 s, and the next one 8 s later.
	within 30 has_killed_again 6
	logged 'SIGKILL again: 1 process left, such as pid [0-9]+ \(spawn\), state D.*; 359[0-9]\.[0-9] s to the deadline'
	thaw
	within 20 job_is "$job" COMPLETED
	equal "$(count "$(log)" 'SIGKILL again')" 6
	within 10 has_event '.event == "slow_exit" and .overdue == false'
	between 7800 "$(events 'select(.event == "slow_exit").duration_ms')" 15000
	is_cleared_by_slurmstepd
	node_was_spared
}

@test "setting the clock forward does not end the wait early" {
	cluster
	freeze
	submit --no-requeue 'spawn -f /scratch/x 1'
	within 10 is_stuck
	within 10 stuck_for 2000
	date -s '+100 seconds'
	within 10 logged 'gave up waiting after 6\.[0-9] s: 1 process left'
	within 10 reason_is_ours
}

@test "with --wait-for-children a task lasts as long as its children" {
	since 25.05 || skip "from Slurm 25.05: it runs by hand with --prefix, as doc/internals/support.md says"
	cluster
	run -3 srun -n2 --wait-for-children sh -c \
		'(sleep 2; touch /work/late$SLURM_PROCID) >/dev/null 2>&1 & exit 3'
	[[ -e late0 && -e late1 ]]
	run -3 srun --wait-for-children --kill-on-bad-exit sh -c \
		'(sleep 20; touch /work/never) >/dev/null 2>&1 & exit 3'
	[[ ! -e never ]]
	within 15 all_is_clean
}
