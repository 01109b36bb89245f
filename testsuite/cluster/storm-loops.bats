#!/usr/bin/env bats
# Retry loops are slowed, and the parent that is held stays the step's.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common
load storms

# are_slowed LOOP...: each is told of once, within the kills that its proof takes.
are_slowed() {
	local name job blamed=${BLAMED:-'(hog|srun|stress-ng-vm)'}
	cluster
	for name; do
		job=$(start_case "${LOOPS[$name]}")
		within 60 said "$job" 'repeated OOM kills'
		within 20 is_holding
		scancel "$job"
		within 20 all_is_clean
		matches "$name: $(grep 'repeated OOM kills' "$job.out")" \
			$'^[^\n]{150,230}$'
		matches "$name: $(out "$job")" "$blamed fails each time, so retries wait up to 32 s"
		between 7 "$(kills_of "$job")" 20
	done
}

# bats test_tags=core,v1
@test "a loop through timeout is slowed" {
	# In a container, the kernel log's pid does not show whose child the victim was.
	BLAMED=${LAB_CONTAINER:+timeout} are_slowed timeout
}

@test "a loop of srun is slowed, also where its step has a lower limit than the job" {
	are_slowed srun-small
}

# bats test_tags=v1,long
@test "a shell's loop is slowed, with a wrapper, a sleep or a pipe to tee" {
	are_slowed bash wrapper sleep tee srun srun-kill-step
}

# bats test_tags=v1,long
@test "a program's loop is slowed, however its attempts take their memory" {
	are_slowed forks populate huge-pages slow-start subprocess perl
}

# bats test_tags=v1,long
@test "three loops in one step are all slowed, although kills come faster than they are read" {
	cluster
	dmesg -C
	job=$(start_case "${LOOPS[stress-ng-3]}")
	within 60 has_long_gap stress-ng 5000
	between 24 "$(kill_times stress-ng | wc -l)" 70
}

# start_waiting NAME SCRIPT: SCRIPT runs $LOOP, and this prints the job's id.
start_waiting() {
	LOOP="until hog -n $1 100; do :; done" submit --requeue --mem=40M "$2"
}

# The wait after a gap of 4 s is one of 8 s.
is_in_long_wait() {
	has_long_gap "$1" 3500 && [[ $(cgroup2x status "$2") == *' paused '* ]]
}

is_out_of_held() {
	[[ -z $(held_threads) ]]
}

# bats test_tags=v1
@test "a held shell runs its trap at once, for scancel --batch and for a cancel" {
	cluster 2x:OomStormRounds=1
	dmesg -C
	script='trap "touch /work/trapped.\$SLURM_JOB_ID; exit" USR1 TERM; eval "$LOOP"'
	signalled=$(start_waiting first "$script")
	cancelled=$(start_waiting second "exec bash -c '$script'")
	within 40 is_in_long_wait first "$signalled"
	scancel --batch --signal=USR1 "$signalled"
	within 4 test -e "trapped.$signalled"
	within 40 is_in_long_wait second "$cancelled"
	scancel "$cancelled"
	within 4 test -e "trapped.$cancelled"
	within 20 all_is_clean
}

# bats test_tags=v1,long
@test "a held parent goes through a suspend, a requeue and a dead slurmstepd" {
	for proctrack in "$LAB_PAIR" stock; do
		[[ $HIERARCHY/$proctrack != v1/stock ]] || continue
		cluster 2x:OomStormRounds=1 proctrack="$proctrack"
		dmesg -C
		job=$(start_waiting hog 'eval "$LOOP"')
		within 40 is_in_long_wait hog "$job"
		matches "$(scontrol listpids "$job")" $'\n'"$(held_threads) "
		scontrol suspend "$job"
		within 15 is_suspended
		within 5 is_out_of_held
		kills=$(oom_kills)
		throughout 3 not has_retried "$kills"
		scontrol resume "$job"
		within 15 has_retried "$kills"
		within 40 is_holding
		scontrol requeue "$job"
		within 20 no_job_cgroups
		alice_has_no_processes
		dmesg -C
		start_again "$job"
		within 40 is_in_long_wait hog "$job"
		kill -KILL "$(stepd_of "$job.batch")"
		within 5 is_out_of_held
		pkill -KILL -u alice || true
		scancel "$job"
		cluster
		within 20 all_is_clean
	done
}

# bats test_tags=v1,long
@test "at a terminal stress-ng is slowed, and Ctrl-C ends a held script" {
	cluster 2x:OomStormRounds=1
	type_in() {
		echo "${LOOPS[stress-ng]}"
		within 40 has_event '.action == "paused"'
		within 40 is_holding
		printf '\003'
		within 20 not pgrep -u alice stress-ng >/dev/null
		# Nothing is held for KillWait after a signal.
		echo "bash -c 'until hog 200; do :; done'; touch /work/over"
		within 40 alice_runs hog
		within 40 is_holding
		# A script whose child did not die of the first Ctrl-C runs on.
		while pgrep -u alice -f '^bash -c until' >/dev/null; do
			printf '\003'
			echo >>presses
			sleep 1
		done
		echo exit
	}
	type_in | as_alice timeout 150 script -qec 'srun --pty --mem=60M bash --norc' /dev/null >typed.out || true
	matches "$(<typed.out)" 'stress-ng-vm fails each time, so retries wait up to 2 s'
	between 1 "$(wc -l <presses)" 4
	within 20 all_is_clean
}
