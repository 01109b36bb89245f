#!/usr/bin/env bats
# EventProgram, its two examples, and the record that the second one needs.
# shellcheck disable=SC2016 # scripts in quotes are for another shell

load common

HOOK=/etc/slurm/hook
HOOKED=2x:EventProgram=$HOOK
QUEUE=$SPOOL/cgroup2x.queue

tidy_up() {
	touch /work/go
	rm -rf "$QUEUE" $HOOK
}

# hook SCRIPT
hook() {
	install -D /dev/stdin $HOOK <<<"#!/bin/bash"$'\n'"$1"
}

# example NAME
example() {
	install -D "/usr/share/doc/cgroup2x/examples/cgroup2x-$1" $HOOK
}

# oom_kill_times COUNT: one record each.
oom_kill_times() {
	srun --mem=40M sh -c "for i in \$(seq $1); do hog 100; done; true" 2>/dev/null || true
}

has_seen() {
	[[ -e seen && $(wc -l <seen) == "$1" ]]
}

no_program_runs() {
	! pgrep -x cg2x-program >/dev/null
}

# journal TAG: what it has logged in this test.
journal() {
	journalctl --quiet --all --identifier="$1" --output=cat --since="@$began"
}

journal_has() {
	[[ $(journal "$1") =~ $2 ]]
}

# bats test_tags=core,v1
@test "EventProgram gets each record as root, outside the job and with nothing of slurmd's" {
	hook 'grep -E "^(Uid|SigBlk|SigIgn)" /proc/self/status >/work/status
		ls /proc/self/fd >/work/fds
		cat /proc/$$/cgroup >/work/cgroup
		tr "\0" "\n" </proc/$$/environ >/work/environ
		scontrol ping >/work/ping
		cat >>/work/seen'
	cluster "$HOOKED" UnkillableStepTimeout=60
	oom_kill_times 2
	within 10 has_seen 2
	cmp seen "$EVENTS"
	# posix_spawn ignores the two signals that the C library keeps for itself.
	matches "$(xargs <status)" '^Uid: 0 0 0 0 SigBlk: 0{16} SigIgn: 0{7}(00|18)0{7}$'
	equal "$(xargs <fds)" '0 1 2 3'
	equal "$(<cgroup)" "$(<"/proc/$(slurmd_pid)/cgroup")"
	matches "$(xargs <environ)" "^PATH=$LAB_PREFIX/bin:[^ ]* SLURM_CONF=$SLURM_CONF$"
	matches "$(<ping)" UP
	equal "$(stat -c '%U %a' "$QUEUE")" 'root 700'
	within 10 no_job_cgroups
	within 10 janitor_is_idle
	matches "$(cgroup2x check -v)" "ok +event_program +only root can change $HOOK"

	chown alice $HOOK
	oom_kill_times 1
	within 10 logged "EventProgram $HOOK was not run: $HOOK belongs to uid 1000"
	has_seen 2
	matches "$(as_alice cgroup2x check)" "warning +event_program .* belongs to uid 1000.*Fix: Make $HOOK"
}

# bats test_tags=core
@test "EventProgram gets each record once and in order, across a restart and a reconfigure" {
	needs_reconfigure
	hook 'echo begin >>/work/runs; cat >>/work/seen
		until [[ -e /work/go ]]; do sleep 0.2; done
		echo end >>/work/runs'
	cluster "$HOOKED" UnkillableStepTimeout=60
	cluster_spoil
	oom_kill_times 3
	within 10 has_seen 1
	slurmd_stop
	slurmd_start_daemonized
	within 10 eval '(($(pgrep -cx cg2x-program) == 2))'
	: >"$SLURMD_LOG"
	scontrol reconfigure
	! since 23.11 || within 20 logged 'slurmd started on'
	touch go
	within 15 has_seen 3
	within 10 no_program_runs
	cmp seen "$EVENTS"
	equal "$(xargs <runs)" 'begin end begin end begin end'
}

# bats test_tags=core,v1,long
@test "EventProgram is switched on by a reconfigure, and needs neither EventLog nor our proctrack" {
	needs_reconfigure
	hook 'cat >>/work/seen'
	cluster
	rm -rf "$QUEUE"
	oom_kill_times 1
	not test -e "$QUEUE"
	configure "$HOOKED" 2x:EventLog=none
	: >"$SLURMD_LOG"
	scontrol reconfigure
	! since 23.11 || within 20 logged 'slurmd started on'
	within 20 slurmd_answers
	oom_kill_times 1
	within 10 has_seen 1
	cluster "$HOOKED" proctrack=stock
	oom_kill_times 1
	within 10 has_seen 2
}

# bats test_tags=long
@test "an EventProgram that hangs, even unkillably, costs only itself" {
	hook 'cat >>/work/seen; sleep 601 & touch /scratch/x'
	cluster "$HOOKED"
	freeze
	oom_kill_times 4
	within 10 has_seen 1
	within 40 logged "EventProgram $HOOK was killed after 30 s, and left process group [0-9]+, which resists SIGKILL"
	within 10 has_seen 2
	equal "$(pgrep -cf '^sleep 601')" 1
	within 80 logged '3 runs of EventProgram resist SIGKILL'
	srun true
	throughout 3 has_seen 3
	node_was_spared
	thaw
	within 15 has_seen 4
	within 10 no_program_runs
	not pgrep -f '^sleep 601'
}

@test "the EventProgram for syslog forwards a record whole, however long" {
	began=$EPOCHSECONDS
	example syslog
	cluster "$HOOKED" UnkillableStepTimeout=60
	oom_kill_times 1
	within 10 journal_has cgroup2x oom_kill
	printf '{"event":"unkillable","stack":"%030000d"}\n' 0 | tee -a "$EVENTS" | $HOOK
	within 10 journal_has cgroup2x unkillable
	journal cgroup2x | cmp - "$EVENTS"
}

# The janitor's times are on the monotonic clock, which a namespace can advance.
restart_slurmd_later_by() {
	slurmd_stop
	start_unit slurmd -p Type=forking -p GuessMainPID=no \
		unshare --time --monotonic="$1" --boottime="$1" setsid --fork "$LAB_PREFIX/sbin/slurmd" -D
	within 30 slurmd_answers
}

reminders_are() {
	[[ $(events 'select(.event == "still_drained") | .duration_ms / 60000 | floor' | xargs) == "$1" ]]
}

# bats test_tags=long
@test "the EventProgram for reboots asks for one when a drain has not healed after an hour" {
	began=$EPOCHSECONDS
	example reboot
	install /dev/stdin /etc/slurm/reboot <<<$'#!/bin/sh\ntouch /work/rebooted'
	cluster "$HOOKED" RebootProgram=/etc/slurm/reboot
	cluster_spoil
	stick_leftover
	within 20 reason_is_ours
	within 70 reminders_are 1
	equal "$(events 'select(.event == "still_drained") | "\(.job) \(.cause) \(.reason)"')" \
		"$job frozen_fs $(node_reason)"
	restart_slurmd_later_by 0
	throughout 6 reminders_are 1
	restart_slurmd_later_by 525
	within 30 reminders_are '1 10'
	within 10 no_program_runs
	equal "$(journal cgroup2x-reboot)" ''
	restart_slurmd_later_by 3500
	within 40 reminders_are '1 10 60'
	within 10 journal_has cgroup2x-reboot 'asked Slurm to reboot node1: Kill task failed: '
	within 40 test -e rebooted
	thaw
	slurmd_stop
	slurmd_start -D -b
	within 20 eval '[[ $(node_state) == drained ]]'
}

# offer NODE REASON: give the example the record of an hour-old drain.
offer() {
	jq -cn --arg node "$1" --arg reason "$2" \
		'{event: "still_drained", duration_ms: 3600000, $node, $reason}' | $HOOK
}

# bats test_tags=long
@test "the EventProgram for reboots declines where one would do harm or nothing" {
	began=$EPOCHSECONDS
	example reboot
	cluster RebootProgram=/bin/true
	freeze
	job=$(submit --no-requeue 'touch /scratch/x')
	within 10 is_stuck
	kill -STOP "$(stepd_of "$job.batch")"
	scancel "$job"
	within 40 reason_is_ours
	offer node1 "$(node_reason)"
	within 5 journal_has cgroup2x-reboot 'node1: Slurm does not reboot a node that is completing'
	thaw
	kill -CONT "$(stepd_of "$job.batch")"
	within 30 eval '[[ $(node_state) == drained* ]]'

	offer '' "$(node_reason)"
	offer all "$(node_reason)"
	within 5 journal_has cgroup2x-reboot 'rebooting : that is not.*rebooting all: that is not'
	offer node1 'Kill task failed: an earlier drain'
	within 5 journal_has cgroup2x-reboot 'it no longer has the drain of the record'
	sed -i 's/^DRAINS_MAX=.*/DRAINS_MAX=0/' $HOOK
	offer node1 "$(node_reason)"
	within 5 journal_has cgroup2x-reboot '1 nodes are drained for stuck processes'
	lacks "$(scontrol show node node1)" REBOOT
}
