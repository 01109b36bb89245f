#!/usr/bin/env bats
# Honest jobs that look bad: each keeps all the work that it keeps under stock.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

FILL_CACHE='dd if=/dev/zero bs=1M count=130 status=none of=/work/cache.$SLURM_JOB_ID'

tidy_up() {
	[[ -z ${stepds:-} ]] || kill -CONT "${stepds[@]}" 2>/dev/null || true
}

# The limits of every cgroup of these jobs.
limits_of() {
	local job dir
	for job; do
		dir=$(cgroup_of "$(stepd_of "$job.batch")")
		grep -r '' "${dir%/step_*}" --include=memory.{max,high,limit_in_bytes} | sort
	done
}

all_have_saved() {
	[[ -e saved && $(wc -c <saved) == 300 ]]
}

@test "a crowd at its memory limit saves its work on SIGTERM, as under stock" {
	for pair in stock "$LAB_PAIR"; do
		rm -f saved checkpoint up* go
		cluster pair="$pair" KillWait=30 cgroup:SignalChildrenProcesses=yes
		crowd=$(submit -c1 --mem=100M "trap '' TERM; spawn -s /work/saved 300; $FILL_CACHE
			touch /work/up1; until [ -e /work/go ]; do sleep 0.5; done")
		writer=$(submit -c1 --mem=100M "trap 'trap \"\" TERM; sleep 8; touch /work/checkpoint; sleep 600' TERM
			(trap '' TERM; spawn 300); $FILL_CACHE; touch /work/up2; sleep 600 & wait")
		within 60 test -e up1 -a -e up2
		limits=$(limits_of "$crowd" "$writer")
		matches "$limits" "job_$crowd/memory.max:$((100 << 20))|/s[0-9A-Z]+/memory.max:$((100 << 20))"
		lacks "$limits" ":$((164 << 20))"
		scancel "$crowd" "$writer"
		within 25 all_have_saved
		within 20 test -e checkpoint
		equal "$(limits_of "$crowd" "$writer")" "$limits"
		touch go
		pkill -KILL -u alice -x sleep
		within 30 all_is_clean
		lacks "$(cat ./*.out)" cgroup2x
	done
	# 300 processes can take seconds to exit on one emulated CPU.
	no_event '.event != "slow_exit"'
}

# How long the job of this name went on after the cancel, by its last sign.
lived_ms() {
	local last
	last=$(tail -n 1 "ticks.$1")
	echo $((10#${last/./}0 - cancelled))
}

# bats test_tags=v1,long
@test "each way of handling SIGTERM gets the whole of KillWait, as under stock" {
	local -A ways=(
		[caught]='trap : TERM; sh /work/tick caught & while :; do wait; done'
		[ignored]='trap "" TERM; exec sh /work/tick ignored'
		[blocked]='exec env --block-signal=TERM bash /work/tick blocked'
		[waited]='sh /work/tick waited & exec slippery catch waiter /work/signals'
	)
	echo 'while sleep 0.3; do read -r now _ </proc/uptime; echo $now >>/work/ticks.$1; done' >tick
	for pair in stock "$LAB_PAIR"; do
		rm -f ticks.*
		cluster pair="$pair" KillWait=8
		for way in "${!ways[@]}"; do
			submit "${ways[$way]}"
			within 15 test -s "ticks.$way"
		done
		cancelled=$(now_ms)
		scancel -u alice
		within 40 all_is_clean
		for way in "${!ways[@]}"; do
			between 6500 "$(lived_ms "$way")" 40000
		done
	done
	not node_is_drained
}

# bats test_tags=long
@test "the steps of an ended job keep their limits and their KillWait with every slurmstepd stopped" {
	cluster KillWait=6
	job=$(submit -n2 --mem=200M 'for i in 1 2 3; do
		srun --overlap -n1 --mem=50M sh -c "'"$FILL_CACHE"'.$i; touch /work/up$i; exec sleep 600" &
		done; wait')
	within 60 test -e up1 -a -e up2 -a -e up3
	limits=$(limits_of "$job")
	mapfile -t stepds < <(pgrep -f "^slurmstepd: \[$job\.")
	kill -STOP "${stepds[@]}"
	start=$(now_ms)
	scancel "$job"
	within 20 not pgrep -u alice -r D,R,S -x sleep
	between 6000 $(($(now_ms) - start)) 20000
	equal "$(limits_of "$job")" "$limits"
	kill -CONT "${stepds[@]}"
	within 30 all_is_clean
}

# bats test_tags=long
@test "an epilog that runs in the job is left alone, however long it takes" {
	since 24.05 || skip "Slurm has RunInJob from 24.05"
	printf '#!/bin/sh\nsleep 21 && touch /work/epilog-done\n' >/var/tmp/long-epilog
	chmod +x /var/tmp/long-epilog
	cluster PrologFlags=Contain,RunInJob Epilog=/var/tmp/long-epilog
	job=$(submit true)
	within 40 test -e epilog-done
	within 20 all_is_clean
	equal "$(events .event)" ''
	node_was_spared
}
