#!/usr/bin/env bats
# The janitor is a program of its own, and slurmd does not depend on it.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2154 # orphan sets job

load common

JANITOR=/usr/libexec/cgroup2x-janitor

# The next test must not inherit a long wait for the janitor.
tidy_up() {
	cluster_spoil
	[[ ! -e $JANITOR.saved ]] || mv "$JANITOR.saved" "$JANITOR"
	pkill -CONT -x 'cg2x-janitor|slurmctld' || true
}

# Its children have other names.
signal_janitor() {
	within 40 has_janitor
	kill "-$1" "$(basename "$(janitors)")"
}

has_one_in_all() {
	has_janitor && (($(pgrep -c -x cg2x-janitor) == 1))
}

@test "a slurmd that stops starts no further janitor" {
	cluster
	within 10 has_janitor
	strace -f -qq -e trace=execve -o trace -p "$(slurmd_pid)" 3>&- &
	within 10 grep -q 'TracerPid:.[1-9]' "/proc/$(slurmd_pid)/status"
	slurmd_stop
	wait $!
	lacks "$(<trace)" cgroup2x-janitor
}

# bats test_tags=core,v1
@test "a janitor that crashes is started again, and loses no kill, drain or record" {
	cluster 2x:AutoResume=yes
	pid=$(slurmd_pid)
	freeze
	orphan '-f /scratch/x 1'
	scancel "$job"
	within 15 has_event '.action == "terminated"'
	signal_janitor SEGV
	within 10 logged 'error: cgroup2x: the janitor died of signal 11. It is started again in 1 s'
	within 40 reason_is_ours
	signal_janitor KILL
	within 20 has_event '.event == "drain"'
	thaw
	within 40 node_is_up
	within 20 has_event '.event == "resume"'
	within 20 all_is_clean
	equal "$(count "$(events .event)" '^unkillable')" 1
	equal "$(slurmd_pid)" "$pid"
	has_one_in_all
	equal "$(find "$(janitors)/task" -mindepth 1 -maxdepth 1 | wc -l)" 1
}

# bats test_tags=core,v1
@test "a stopped janitor holds up no launch, no reconfigure and no stop" {
	needs_reconfigure
	cluster
	signal_janitor STOP
	first=$(janitors)
	srun true
	if since 23.11; then
		scontrol reconfigure
		within 20 not test -e "$first"
		within 20 slurmd_answers
		within 20 has_one_in_all
		signal_janitor STOP
	fi
	slurmd_stop
	logged 'shutdown completing'
	within 5 not pgrep -x cg2x-janitor
}

@test "a janitor that is missing, or of another build, is an error, and jobs still run" {
	cluster
	matches "$(cgroup2x check -v)" "ok +janitor +$JANITOR"
	within 10 has_janitor
	mv "$JANITOR" "$JANITOR.saved"
	signal_janitor KILL
	within 20 logged "error: cgroup2x: the janitor cannot start: $JANITOR: No such file"
	run -1 cgroup2x check
	matches "$output" "error +janitor +cannot run $JANITOR"
	srun true
	sed 's/(built for Slurm ../(built for Slurm 00/g' "$JANITOR.saved" >other
	install other "$JANITOR"
	within 30 logged "error: cgroup2x: .*$JANITOR is of another build, .*Slurm 00"
	run -1 cgroup2x check
	matches "$output" 'error +janitor .* is of another build: .*Slurm 00'
	srun true
}

@test "a user who locks the spool folder keeps no janitor waiting" {
	cluster
	signal_janitor KILL
	as_alice flock "$SPOOL" sh -c 'touch /work/locked; sleep 60' 3>&- &
	within 5 test -e locked
	orphan 1
	scancel "$job"
	within 30 not alice_runs orphan
}

cluster_with_program_that_notes_its_nice() {
	printf '#!/bin/sh\nnice >/work/nice\n' >/usr/local/sbin/keep
	chmod 755 /usr/local/sbin/keep
	cluster 2x:EventProgram=/usr/local/sbin/keep
}

a_call_has_nice() {
	[[ $(ps -o ni= -C cg2x-call) == *"$1"* ]]
}

# only_janitor_has_nice VALUE: the janitor and its call about the node's state
# have this nice value. The site's program has 0.
only_janitor_has_nice() {
	orphan 1
	scancel "$job"
	within 20 grep -qsx 0 /work/nice
	equal "$(($(ps -o ni= -p "$(basename "$(janitors)")")))" "$1"
	within 20 all_is_clean
	stick_leftover
	pkill -STOP -x slurmctld
	within 20 a_call_has_nice "$1"
}

@test "the janitor runs ahead of slurmd, and the site's program does not" {
	cluster_with_program_that_notes_its_nice
	only_janitor_has_nice -15
}

# bats test_tags=long
@test "the janitor keeps a higher priority of slurmd's, and does not pass it on" {
	cluster_spoil
	SLURMD_UNIT='-p Nice=-20' cluster_with_program_that_notes_its_nice
	cluster_spoil
	only_janitor_has_nice -20
}

# bats test_tags=long
@test "a second janitor waits for the first" {
	cluster
	slurmd_stop
	python3 - "$SPOOL/cgroup2x.lock" 3>&- <<-'END' &
		import fcntl, os, sys, time
		fcntl.lockf(os.open(sys.argv[1], os.O_RDWR), fcntl.LOCK_EX, 1, 2**32)
		open("locked", "w")
		while not os.path.exists("go"): time.sleep(0.2)
	END
	within 5 test -e locked
	slurmd_start
	orphan 1
	scancel "$job"
	within 15 logged 'the janitor waits for an earlier one'
	throughout 3 alice_runs orphan
	touch go
	within 30 all_is_clean
}

# bats test_tags=long
@test "the event log has every record that EventProgram got, however often slurmd is killed" {
	printf '#!/bin/sh\ncat >>/work/seen\n' >/usr/local/sbin/keep
	chmod 755 /usr/local/sbin/keep
	cluster 2x:EventProgram=/usr/local/sbin/keep
	for _ in 1 2 3; do
		orphan 1
		scancel "$job"
		within 15 not alice_runs orphan
		kill -KILL "$(slurmd_pid)"
		slurmd_stop
		slurmd_start
	done
	within 60 all_is_clean
	within 10 janitor_is_idle
	between 3 "$(wc -l <seen)" 9
	equal "$(comm -23 <(sort seen) <(sort "$EVENTS"))" ''
}
