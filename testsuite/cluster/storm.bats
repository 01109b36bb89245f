#!/usr/bin/env bats
# What a storm is, and what each OomStormAction does about it.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common
load storms
# shellcheck source=testsuite/lab/guest/farm.bash
. /lab/testsuite/lab/guest/farm.bash

RETRY='until hog 100; do :; done'

kills_in() {
	sed -nE 's/.*Detected ([0-9]+) oom.kill.*/\1/p' <<<"$1"
}

STRESS=${LOOPS[stress-ng]}

# bats test_tags=core,v1
@test "endless retries come ever later, are told once, and stop nothing else" {
	cluster
	dmesg -C
	loop=$(submit --mem=40M "($RETRY) & exec stalls /work/stalls")
	stress=$(submit --mem=100M "$STRESS")
	within 60 has_kills hog 9
	for job in "$loop" "$stress"; do
		within 30 said "$job" 'repeated OOM kills on node1: (hog|stress-ng.*) fails each time, so retries wait up to 32 s. .*export CGROUP2X_OOM_STORM_ACTION=warn before you run sbatch'
		equal "$(count "$(out "$job")" 'repeated OOM kills')" 1
		job_is "$job" RUNNING
	done
	within 30 has_long_gap hog 7000
	between 9 "$(kill_times hog | wc -l)" 20
	between 0 "$(tail -n 1 stalls)" 3000
	matches "$(cgroup2x status "$loop")" 'its retries have been held for [0-9.]+ s in all'
	not logged 'cannot hold'
	scancel "$loop" "$stress"
	within 15 all_is_clean
	between 7000 "$(events "select(.job == $loop and .command == \"hog\").held_ms // empty")" 90000
	matches "$(cgroup2x why "$loop")" 'had [0-9]+ holds, the last for hog, and they took [0-9.]+ s in all'
}

# bats test_tags=v1,long
@test "good tasks beside a storm are never held, although they have the victim's name" {
	cluster 2x:OomStormRounds=2
	# The tasks are small, so that the kernel never takes one for the victim.
	run -1 srun --mem=100M sh -c '(until hog 200; do :; done) & for i in 1 2 3 4 5 6; do
		timeout 7 hog -a 4000 5 && echo passed; done'
	equal "$(count "$output" '^passed')" 6
	matches "$output" 'hog fails each time'
}

# bats test_tags=v1,long
@test "a retry that dies almost at once is slowed too" {
	cluster
	dmesg -C
	job=$(submit --mem=40M 'hog -n ballast -r /work/full -a 600000 28 &
		until [ -e /work/full ]; do sleep 0.1; done; until choom -n 1000 hog 100; do :; done')
	within 60 has_long_gap hog 7000
	# Some attempts are over before their parent is frozen. Stock has 300 by now.
	between 9 "$(kill_times hog | wc -l)" 60
	alice_runs ballast
}

# bats test_tags=v1,long
@test "under escalate endless retries are ended: in a loop, by stress-ng, and from a terminal" {
	cluster 2x:OomStormAction=escalate 2x:OomStormRounds=3
	batch=$(submit --mem=100M "$STRESS")
	echo "$STRESS" | as_alice timeout 90 script -qec 'srun --pty --mem=100M sh' /dev/null >pty.out 3>&- &
	run -1 srun --mem=40M sh -c "$RETRY"
	between 7 "$(kills_in "$output")" 20
	matches "$output" 'at least 7 within 300 s. It has been ended,[^
]*export CGROUP2X_OOM_STORM_ACTION=warn'
	matches "$output" 'Out Of Memory'
	within 40 job_is "$batch" OUT_OF_MEMORY
	between 7 "$(kills_in "$(out "$batch")")" 25
	matches "$(scontrol show job "$batch")" 'ExitCode=0:125'
	wait $! && false
	matches "$(<pty.out)" 'It has been ended'
	within 15 all_is_clean
}

# bats test_tags=long
@test "under escalate a storm that sleeps between its kills is ended too" {
	cluster 2x:OomStormAction=escalate 2x:OomStormRounds=2
	run -1 srun --mem=40M sh -c 'until hog -b 3000 100; do :; done'
	matches "$output" 'at least 5 within 300 s. It has been ended'
}

# bats test_tags=v1,long
@test "under escalate a retry loop is slowed and then ended, however much it computes" {
	cluster 2x:OomStormAction=escalate 2x:OomStormRounds=4
	run -1 srun --mem=40M sh -c 'until hog -s 1600 100; do :; done'
	matches "$output" 'hog fails each time, so retries wait up to 32 s. Past 8 the step is ended.*It has been ended'
	between 9 "$(kills_in "$output")" 14
}

# bats test_tags=core,v1
@test "a step that a storm ends runs its traps, and is out of memory whatever they return" {
	cluster 2x:OomStormAction=kill 2x:OomStormRounds=1
	printf '%s\n' "trap 'echo \$? >/work/exitcode' EXIT" "$RETRY" >wrapper
	wrapper=$(submit --mem=40M 'exec bash /work/wrapper')
	run -1 srun --mem=40M sh -c "trap 'sleep 2; echo saved; exit 0' TERM; $RETRY"
	matches "$output" 'saved.*Out Of Memory'
	within 20 job_is "$wrapper" OUT_OF_MEMORY
	[[ -s exitcode ]]
	start=$(now_ms)
	run -1 srun --mem=40M sh -c "trap '' TERM; hog 100; hog 100; sleep 60; echo survived"
	between 5000 $(($(now_ms) - start)) 50000
	lacks "$output" 'survived|died of SIGKILL'
}

# bats test_tags=v1,long
@test "a shell on a terminal survives a storm, with short waits and a way out that works there" {
	cluster
	dmesg -C
	cat >typed <<-'END'
		sh -c 'for i in $(seq 12); do hog -n typed 200; done'
		for i in $(seq 12); do hog -n shell 200; done
		CGROUP2X_OOM_STORM_ACTION=warn srun --overlap sh -c 'for i in $(seq 12); do hog -n exempt 200; done' </dev/null
		touch /work/survived
		exit
	END
	run -1 as_alice timeout 120 script -qec 'srun --pty --mem=60M bash --norc' /dev/null <typed
	[[ -e survived ]]
	matches "$output" 'wait up to 2 s.*run it from here as: CGROUP2X_OOM_STORM_ACTION=warn srun --overlap COMMAND'
	has_long_gap typed 1700
	not has_long_gap typed 6000
	not has_long_gap shell 1700
	equal "$(kill_times exempt | wc -l)" 12
	equal "$(events 'select(.event == "storm").action' | xargs)" 'paused warned'
}

@test "the monitor does not join in the shortage of a job whose limit it shares" {
	cluster 2x:OomStormAction=warn
	dmesg -C
	job=$(submit --mem=40M 'for try in $(seq 40); do hog 100; done')
	within 40 job_is_over "$job"
	# The kernel logs whose allocation failed, for ten kills in 5 s.
	askers=$(dmesg | grep 'invoked oom-killer')
	matches "$askers" 'hog invoked'
	between 0 "$(count "$askers" cg2x)" $(($(count "$askers" hog) / 4))
}

# bats test_tags=v1,long
@test "eight workers lost to one shortage are no storm, at once or over 20 s" {
	cluster 2x:OomStormAction=kill
	slow=$(submit --mem=60M 'for i in 0 3 6 9 12 15 18 20; do hog -b ${i}500 100 & done; wait; echo survived')
	run -1 srun --mem=60M sh -c 'for i in 1 2 3 4 5 6 7 8; do hog 100 & done; wait; echo survived'
	equal "$(kills_in "$output")" 8
	matches "$output" survived
	within 40 job_is_over "$slow"
	equal "$(kills_in "$(out "$slow")")" 8
	said "$slow" survived
	no_event '.event == "storm"'
}

# bats test_tags=v1,long
@test "a task farm with bad inputs finishes under escalate, if it works between them" {
	cluster 2x:OomStormAction=escalate
	farm_task 1200
	run -1 srun -c2 --mem=60M xargs -a inputs -n1 -P2 ./task
	equal "$(wc -l <results)" 25
	equal "$(events 'select(.event == "storm").action')" warned
}

@test "a farm of instant tasks is told of its storm, and none of them is held" {
	cluster
	farm_task 0
	run -1 srun --mem=40M xargs -a inputs -n1 -P1 ./task
	equal "$(wc -l <results)" 25
	equal "$(kills_in "$output")" 15
	equal "$(events 'select(.event != "oom_kill") | [.event, .action] | @csv')" '"storm","warned"'
}

# bats test_tags=v1
@test "under warn a storm goes on, and its lines are limited and counted" {
	cluster 2x:OomStormAction=warn
	run -1 srun --mem=40M bash -c 'for i in {1..30}; do hog 100; done 2>/dev/null; echo survived'
	matches "$output" survived
	equal "$(kills_in "$output")" 30
	equal "$(count "$output" 'repeated OOM kills')" 1
	listed=$(count "$output" 'was killed')
	between 10 "$listed" 12
	equal $((listed + $(awk '/not listed/ { n += $2 } END { print n }' <<<"$output"))) 30
	equal "$(count "$(log)" "\[$(last_job).0\] cgroup2x: hog .* was killed")" "$listed"
	equal "$(events 'select(.event == "oom_kill").kills' | awk '{ n += $1 } END { print n }')" 30
}

# bats test_tags=v1,long
@test "under throttle no window holds too many rounds, also across a suspend" {
	cluster 2x:OomStormAction=throttle 2x:OomStormRounds=2 2x:OomStormWindow=5
	dmesg -C
	job=$(submit --mem=40M 'for i in 1 2 3 4 5 6 7 8 9 10 11 12 13; do hog -n worker 100; done; echo survived')
	within 10 said "$job" 'new processes now wait'
	scontrol suspend "$job"
	within 15 is_suspended
	# The hold ends within this time, and the suspension must outlast it.
	throughout 5 is_suspended
	equal "$(dmesg | grep -c 'Killed process.*worker')" 3
	scontrol resume "$job"
	within 40 job_is_over "$job"
	said "$job" survived
	mapfile -t times < <(kill_times worker)
	equal ${#times[@]} 13
	for ((i = 3; i < 13; i++)); do
		between 4950 $((times[i] - times[i - 3])) 20000
	done
}

# bats test_tags=v1,long
@test "throttle keeps its rate for a retry that dies almost at once" {
	cluster 2x:OomStormAction=throttle 2x:OomStormRounds=2 2x:OomStormWindow=10
	dmesg -C
	job=$(submit --mem=40M 'hog -n ballast -r /work/full -a 600000 28 &
		until [ -e /work/full ]; do sleep 0.1; done; until choom -n 1000 hog 100; do :; done')
	within 20 has_kills hog 1
	throughout 25 not has_kills hog 16
	has_kills hog 7
}

# bats test_tags=long
@test "time spent suspended is left out of the window" {
	cluster 2x:OomStormAction=kill 2x:OomStormRounds=1 2x:OomStormWindow=6
	job=$(submit --mem=40M 'hog 100; until [ -e /work/go ]; do sleep 0.2; done; hog 100; sleep 5; echo survived')
	within 10 said "$job" 'was killed'
	scontrol suspend "$job"
	within 10 is_suspended
	throughout 7 is_suspended
	touch go
	scontrol resume "$job"
	within 10 job_is "$job" OUT_OF_MEMORY
	said "$job" 'at least 2 within 6 s'
}

# It stays a zombie while its parent is held.
has_died() {
	[[ $(ps -o s= -p "$1") =~ ^Z?$ ]]
}

# Sets job. Its handler opens one more round, which must not be held.
start_held_job() {
	local handler='hog 100; sleep 0.5; echo got it; exit'
	job=$(submit --mem=40M "exec sh -c 'trap \"$handler\" USR1 TERM; $1'")
	within 10 said "$job" 'new processes now wait'
	is_holding
}

# bats test_tags=v1,long
@test "any signal, a cancel and a dead slurmstepd let a held process go, beside either proctrack" {
	for proctrack in "$LAB_PAIR" stock; do
		[[ $HIERARCHY/$proctrack != v1/stock ]] || continue
		cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1 proctrack="$proctrack" KillWait=8
		start_held_job "$RETRY"
		scancel --batch --signal=USR1 "$job"
		within 15 said "$job" 'got it'
		within 10 all_is_clean
		# Here the shell with the trap is not the held process's parent.
		start_held_job 'while :; do (hog 100; hog 100; hog 100; :); done'
		scancel "$job"
		within 15 said "$job" 'got it'
		within 10 all_is_clean
		start_held_job "$RETRY"
		pid=$(held_threads | sort -n | tail -n 1)
		kill -KILL "$pid"
		within 5 has_died "$pid"
		scancel "$job"
		within 20 all_is_clean
		start_held_job "$RETRY"
		kills=$(oom_kills)
		kill -KILL "$(stepd_of "$job.batch")"
		within 15 has_retried "$kills"
		equal "$(job_cgroups | xargs -I{} find {} -name held)" ''
		pkill -KILL -u alice -x sh || true
		scancel "$job"
		cluster
		within 20 all_is_clean
	done
}

cpu_seconds_of() {
	sstat -n -P -j "$1" -o AveCPU | awk -F: '{ print $2 * 60 + int($3) }'
}

# bats test_tags=v1
@test "a held process keeps its limits, its accounting and its place in listpids" {
	for proctrack in "$LAB_PAIR" stock; do
		[[ $HIERARCHY/$proctrack != v1/stock ]] || continue
		cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1 proctrack="$proctrack" \
			2x:OomStormWindow=15 JobAcctGatherType=jobacct_gather/cgroup
		# This shell's wait cannot be held, so only its child is.
		job=$(submit -c1 --mem=40M 'hog 100; hog 100; sleep 0.3 & wait; hog -u 2000 1
			cat /proc/self/cgroup; hog 100; touch /work/done; exec sleep 600')
		within 20 is_holding
		pid=$(held_threads)
		shell=$(pgrep -P "$(stepd_of "$job.batch")")
		equal "$(grep -v freezer "/proc/$pid/cgroup" | sed 's,/held$,,')" "$(grep -v freezer "/proc/$shell/cgroup")"
		equal "$(taskset -p "$pid" | cut -d: -f2)" "$(taskset -p "$shell" | cut -d: -f2)"
		matches "$(scontrol listpids "$job")" $'\n'"$pid "
		scontrol suspend "$job"
		within 15 is_suspended
		scontrol resume "$job"
		within 15 is_holding
		equal "$(held_threads)" "$pid"
		within 30 test -e 'done'
		between 2 "$(cpu_seconds_of "$job.batch")" 60
		lacks "$(grep -E '^[0-9]+:' "$job.out")" held
		scancel "$job"
		within 20 all_is_clean
		said "$job" "$(oom_line 3 "$job.batch")"
		rm 'done'
	done
}

# bats test_tags=v1,long
@test "a cancel of a step that is held has its KillWait after an earlier SIGTERM" {
	cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1 KillWait=6
	cat >script <<-'END'
		trap 'trap "hog 100; hog 100; sleep 1; echo saved; exit" TERM; touch /work/warned' TERM
		touch /work/up
		until [ -e /work/go ]; do sleep 0.2; done
		until hog 100; do :; done
	END
	job=$(submit --mem=100M 'srun --mem=40M sh /work/script & trap : TERM; wait; wait')
	within 15 test -e up
	scancel -s TERM "$job.0"
	within 10 test -e warned
	touch go
	within 30 is_holding
	scancel "$job"
	within 15 said "$job" saved
}

@test "the extern step is never held or ended" {
	cluster PrologFlags=Contain 2x:OomStormAction=kill 2x:OomStormRounds=1 2x:OomPolicy=kill-step
	job=$(submit --mem=60M 'touch /work/up; sleep 600')
	within 10 test -e up
	printf '#!/bin/sh\nfor i in 1 2 3 4; do hog 100; done; touch /work/survived\n' >login
	chmod +x login
	log_in /work/login
	[[ -e survived ]]
	job_is "$job" RUNNING
	within 10 has_event '.event == "storm" and .step == "extern" and .action == "warned"'
	scancel "$job"
	within 15 logged "$(oom_line 4 "$job.extern")"
	lacks "$(out "$job")" 'oom|killed'
}
