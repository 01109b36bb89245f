#!/usr/bin/env bats
# The storm limiter.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

RETRY='until hog 100; do :; done'

setup_file() {
	[[ ${LAB_WHOLE_FILES:-} != *slow-storm* || $HIERARCHY == v1 || $RELEASE == 22.05 ]] ||
		start_slow_storm
}

kills_in() {
	sed -nE 's/.*Detected ([0-9]+) oom.kill.*/\1/p' <<<"$1"
}

is_paused() {
	grep -qx 1 "$(cgroup_of "$(pgrep -o -u alice -x sh)")/cgroup.freeze"
}

# bats test_tags=v1
@test "endless retries are slowed and then ended: in a loop, by stress-ng, and from a terminal" {
	cluster
	stress='stress-ng -m 1 --vm-bytes 300M --vm-keep'
	start=$SECONDS
	batch=$(submit --mem=100M "$stress")
	echo "$stress" | as_alice timeout 90 script -qec 'srun --pty --mem=100M sh' /dev/null >pty.out 3>&- &
	run -1 srun --mem=40M sh -c "$RETRY"
	between "$([[ $HIERARCHY == v2 ]] && echo 31 || echo 0)" $((SECONDS - start)) 45
	between 11 "$(kills_in "$output")" 25
	[[ $HIERARCHY == v1 ]] ||
		matches "$output" '6 rounds within 300 s, where 5 are allowed. It is paused for 1 s.[^
]*export CGROUP2X_OOM_STORM_ACTION=warn'
	matches "$output" '11 rounds[^
]*It has been ended.[^
]*export CGROUP2X_OOM_STORM_ACTION=warn'
	matches "$output" 'Out Of Memory'
	within 20 job_is "$batch" OUT_OF_MEMORY
	between 11 "$(kills_in "$(out "$batch")")" 25
	matches "$(scontrol show job "$batch")" 'ExitCode=0:125'
	wait $! && false
	matches "$(<pty.out)" 'It has been ended'
	within 5 all_is_clean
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
	not has_event '.event == "storm"'
}

# bats test_tags=v1
@test "a task farm with seven bad inputs finishes" {
	cluster
	run -1 srun --mem=60M sh -c 'for size in 100 1 100 100 2 100 100 3 100 100 4; do
		hog $size && echo done $size; done'
	equal "$(count "$output" '^done')" 4
	equal "$(kills_in "$output")" 7
	lacks "$output" 'has been ended'
}

# bats test_tags=v1
@test "under warn a storm goes on, and its lines are limited and counted" {
	cluster 2x:OomStormAction=warn
	run -1 srun --mem=40M bash -c 'for i in {1..30}; do hog 100; done 2>/dev/null; echo survived'
	matches "$output" survived
	equal "$(kills_in "$output")" 30
	equal "$(count "$output" 'keeps starting')" 1
	listed=$(count "$output" 'was killed')
	between 10 "$listed" 12
	equal $((listed + $(awk '/not listed/ { n += $2 } END { print n }' <<<"$output"))) 30
	equal "$(count "$(log)" "\[$(last_job).0\] cgroup2x: hog .* was killed")" "$listed"
	equal "$(events 'select(.event == "oom_kill").kills' | awk '{ n += $1 } END { print n }')" 30
}

@test "under throttle no window holds too many rounds, also across a suspend" {
	cluster 2x:OomStormAction=throttle 2x:OomStormRounds=2 2x:OomStormWindow=5
	dmesg -C
	job=$(submit --mem=40M 'for i in 1 2 3 4 5 6 7 8 9 10 11 12 13; do hog -n worker 100; done; echo survived')
	within 10 said "$job" 'It is paused for'
	scontrol suspend "$job"
	within 8 grep -qx 1 "$(cgroup_of "$(pgrep -n -u alice)")/../cgroup.freeze"
	# The pause ends within this time, and the suspension must outlast it.
	sleep 5
	equal "$(dmesg | grep -c 'Killed process.*worker')" 3
	scontrol resume "$job"
	within 40 job_is_over "$job"
	said "$job" survived
	mapfile -t times < <(dmesg | sed -nE 's/^\[ *([0-9]+)\.([0-9]{3}).*Killed process.*worker.*/\1\2/p')
	equal ${#times[@]} 13
	for ((i = 3; i < 13; i++)); do
		between 4950 $((times[i] - times[i - 3])) 20000
	done
}

@test "time spent suspended is left out of the window" {
	cluster 2x:OomStormAction=kill 2x:OomStormRounds=1 2x:OomStormWindow=6
	job=$(submit --mem=40M 'hog 100; until [ -e /work/go ]; do sleep 0.2; done; hog 100; sleep 5; echo survived')
	within 10 said "$job" 'was killed'
	scontrol suspend "$job"
	sleep 8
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

@test "any signal or cancel thaws a paused step for long enough to act, beside either proctrack" {
	for proctrack in "$LAB_PAIR" stock; do
		cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1 proctrack="$proctrack" KillWait=8
		for how in '--batch --signal=USR1' ''; do
			start_paused_job
			# shellcheck disable=SC2086 # two words, or none
			scancel $how "$job"
			within 8 said "$job" 'got it'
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
