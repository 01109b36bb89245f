#!/usr/bin/env bats
# The storm limiter.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common
# shellcheck source=testsuite/lab/guest/farm.bash
. /lab/testsuite/lab/guest/farm.bash

RETRY='until hog 100; do :; done'

kills_in() {
	sed -nE 's/.*Detected ([0-9]+) oom.kill.*/\1/p' <<<"$1"
}

STRESS='stress-ng -m 1 --vm-bytes 300M --vm-keep'

is_suspended() {
	[[ $(cgroup2x status) == *' suspended '* ]]
}

is_paused() {
	[[ $(cgroup2x status) == *' paused '* ]]
}

# The kernel's times for the kills of this command, in milliseconds.
kill_times() {
	dmesg | sed -nE "s/^\[ *([0-9]+)\.([0-9]{3}).*Killed process.*\($1.*/\1\2/p"
}

has_kills() {
	(($(kill_times "$1" | wc -l) >= $2))
}

# bats test_tags=core,v1
@test "endless retries are held ever further apart, told once, and not ended" {
	cluster
	dmesg -C
	loop=$(submit --mem=40M "$RETRY")
	stress=$(submit --mem=100M "$STRESS")
	within 60 has_kills hog 9
	for job in "$loop" "$stress"; do
		within 30 said "$job" 'rounds within 300 s with little work between them, where 5 are allowed. It is now paused between rounds, for up to 32 s at a time.*export CGROUP2X_OOM_STORM_ACTION=warn before you run sbatch'
		equal "$(count "$(out "$job")" 'repeated OOM kills')" 1
		job_is "$job" RUNNING
	done
	within 30 has_long_gap hog 7000
	between 9 "$(kill_times hog | wc -l)" 20
	scancel "$loop" "$stress"
	within 15 all_is_clean
}

# has_long_gap COMMAND MS
has_long_gap() {
	kill_times "$1" | awk -v least="$2" 'last && $1 - last >= least { found = 1 } { last = $1 } END { exit !found }'
}

# bats test_tags=v1,long
@test "under escalate endless retries are ended: in a loop, by stress-ng, and from a terminal" {
	cluster 2x:OomStormAction=escalate 2x:OomStormRounds=3
	batch=$(submit --mem=100M "$STRESS")
	echo "$STRESS" | as_alice timeout 90 script -qec 'srun --pty --mem=100M sh' /dev/null >pty.out 3>&- &
	run -1 srun --mem=40M sh -c "$RETRY"
	between 7 "$(kills_in "$output")" 20
	matches "$output" '4 rounds within 300 s[^
]*for up to 4 s at a time. Past 6 rounds it will be ended.[^
]*export CGROUP2X_OOM_STORM_ACTION=warn'
	matches "$output" '7 rounds[^
]*It has been ended,[^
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
	matches "$output" '5 rounds within 300 s.*It has been ended'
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
	lacks "$output" 'survived|no OOM kill'
}

# bats test_tags=v1,long
@test "a shell on a terminal survives a storm, with short pauses and a way out that works there" {
	cluster
	dmesg -C
	cat >typed <<-'END'
		for i in $(seq 12); do hog -n typed 200; done
		CGROUP2X_OOM_STORM_ACTION=warn srun --overlap sh -c 'for i in $(seq 12); do hog -n exempt 200; done' </dev/null
		touch /work/survived
		exit
	END
	run -1 as_alice timeout 120 script -qec 'srun --pty --mem=60M bash --norc' /dev/null <typed
	[[ -e survived ]]
	matches "$output" 'for up to 2 s at a time.*run it from here as: CGROUP2X_OOM_STORM_ACTION=warn srun --overlap COMMAND'
	has_long_gap typed 1900
	not has_long_gap typed 6000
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
@test "a task farm with bad inputs finishes, unpaused if it works between them" {
	cluster 2x:OomStormAction=escalate
	farm_task 1200
	run -1 srun -c2 --mem=60M xargs -a inputs -n1 -P2 ./task
	equal "$(wc -l <results)" 25
	no_event '.event == "storm"'
}

@test "a farm of instant tasks is slowed, and finishes" {
	# Only its last rounds are paused; scripts/bench has the defaults.
	cluster 2x:OomStormRounds=12
	farm_task 0
	run -1 srun --mem=40M xargs -a inputs -n1 -P1 ./task
	equal "$(wc -l <results)" 25
	equal "$(kills_in "$output")" 15
	matches "$output" 'It is now paused'
	lacks "$output" 'ended|retry'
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
	within 10 said "$job" 'It is paused for'
	scontrol suspend "$job"
	within 15 is_suspended
	# The pause ends within this time, and the suspension must outlast it.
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
	said "$job" '2 rounds within 6 s'
}

# The shell may still have had one kill to tell of when it was paused.
has_retried() {
	(($(count "$(out "$1")" ^Killed) > $2 + 1))
}

# Its handler opens one more round, which must not pause it again.
start_paused_job() {
	local handler='hog 100; sleep 0.5; echo got it; exit'
	job=$(submit --mem=40M "exec sh -c 'trap \"$handler\" USR1 TERM; $RETRY'")
	within 10 said "$job" 'It is paused for'
	is_paused
}

# bats test_tags=v1,long
@test "any signal or cancel thaws a paused step for long enough to act, beside either proctrack" {
	for proctrack in "$LAB_PAIR" stock; do
		[[ $HIERARCHY/$proctrack != v1/stock ]] || continue
		cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1 proctrack="$proctrack" KillWait=8
		for how in '--batch --signal=USR1' ''; do
			start_paused_job
			# shellcheck disable=SC2086 # two words, or none
			scancel $how "$job"
			within 15 said "$job" 'got it'
			within 10 all_is_clean
		done
		start_paused_job
		kill -KILL "$(stepd_of "$job.batch")"
		within 15 has_retried "$job" "$(count "$(out "$job")" ^Killed)"
		pkill -KILL -u alice -x sh || true
		scancel "$job"
		cluster
		within 20 all_is_clean
	done
}

# bats test_tags=v1,long
@test "a resume does not end a pause, and a cancel has its KillWait after an earlier SIGTERM" {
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
	within 30 is_paused
	scontrol suspend "$job"
	within 15 is_suspended
	scontrol resume "$job"
	within 15 is_paused
	scancel "$job"
	within 15 said "$job" saved
}

@test "the extern step is never paused or ended" {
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
