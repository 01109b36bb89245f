#!/usr/bin/env bats
# The event record's file.
# shellcheck disable=SC2016,SC2154 # eval expands them, and orphan sets job

load common

tidy_up() {
	umount /mnt 2>/dev/null || true
}

@test "a record that cannot be parsed does not pass for one without an event" {
	echo '{"event":"storm"}' >"$EVENTS"
	no_event '.event == "drain"'
	not no_event '.event == "storm"'
	echo '{"cut' >>"$EVENTS"
	not no_event '.event == "drain"'
	not has_event '.event == "storm"'
}

# bats test_tags=long
@test "concurrent steps write whole lines to a file that only root can read, across a rotation" {
	cluster 2x:OomStormRounds=0
	rm "$EVENTS"
	for _ in 1 2 3; do
		submit --mem=40M 'for i in 1 2 3 4 5 6; do hog 100; sleep 0.3; done'
	done
	within 15 test -s "$EVENTS"
	equal "$(stat -c '%U %a' "$EVENTS")" 'root 600'
	mv "$EVENTS" rotated
	within 20 queue_is_empty
	cat rotated >>"$EVENTS"
	equal "$(events '[.version, .event, .kills] | @csv' | uniq -c | xargs)" '18 1,oom_kill,1'
	matches "$(events .time)" '^20[0-9-]{8}T[0-9:]{8}\.[0-9]{3}Z'
}

@test "a full disk, or a link in the record's place, loses only the record" {
	mount -t tmpfs -o size=4k full /mnt
	head -c 4096 /dev/zero >/mnt/filler
	cluster 2x:EventLog=/mnt/%n.jsonl
	run -1 srun --mem=40M sh -c 'hog 100; hog 100'
	equal "$(count "$output" 'cgroup2x: hog')" 2
	lacks "$output" 'cannot record'
	equal "$(count "$(log)" "\[$(last_job).0\].*cannot record events in /mnt/node1.jsonl: No space left")" 1
	echo precious >target
	ln -sf /work/target /mnt/node1.jsonl
	run -1 srun --mem=40M hog 100
	matches "$output" 'cgroup2x: hog'
	equal "$(<target)" precious
}

# bats test_tags=core
@test "an event log that hangs keeps slurmd neither from a restart nor from a reconfigure" {
	needs_reconfigure
	cluster 2x:EventLog=/scratch/events
	freeze
	orphan 1
	scancel "$job"
	within 20 alice_has_no_processes
	within 10 eval '[[ $(ps -eL -o s=,comm=) =~ D\ cg2x- ]]'
	: >"$SLURMD_LOG"
	scontrol reconfigure
	! since 23.11 || within 20 logged 'slurmd started on'
	within 20 slurmd_answers
	pid=$(slurmd_pid)
	kill "$pid"
	within 10 is_gone "$pid"
	slurmd_start
	srun true
	thaw
	within 10 grep -qs '"event":"sweep"' /scratch/events
}

@test "check warns of an event log that is not on a local disk, and does not touch it" {
	hang_fuse
	ln -s ../hung/log link
	configure 2x:EventLog=/work/link/events
	cluster_spoil
	matches "$(cgroup2x check)" 'warning +event_log +/work/link/events is on /hung \(fuse.*Fix: Set EventLog'
	configure 2x:EventLog=/hung/../scratch/events
	lacks "$(cgroup2x check)" event_log
}
