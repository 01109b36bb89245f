#!/usr/bin/env bats
# When the janitor takes a job for ended, and what it sends then.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2030,SC2031 # a helper runs in the shell of its test

load common

tidy_up() {
	[[ -z ${held:-} ]] || kill -CONT "$held" 2>/dev/null || true
	[[ -z ${set_back:-} ]] || date -s '+60 seconds' >/dev/null
	! mountpoint -q "$SPOOL" || umount -l "$SPOOL"
	touch /work/go
}

sweeps() {
	events 'select(.event == "sweep" and .action != "removed") | .action' | xargs
}

step_cgroup() {
	find "$(job_cgroups | grep -v '/\(cpu\|mem\|dev\)')" -maxdepth 1 -name "step_$1"
}

# second_run SCRIPT: set job to one that has been requeued, and now runs that.
second_run() {
	job=$(submit --requeue "[ \"\$SLURM_RESTART_COUNT\" ] || { touch /work/first; exec sleep 600; }; $1")
	within 15 test -e first
	scontrol requeuehold "$job"
	within 15 job_is "$job" PENDING
	within 15 no_job_cgroups
	start_again "$job"
	scontrol release "$job"
}

is_stuck_launching() {
	[[ $(ps -L -C slurmstepd -o s=) == *D* ]]
}

@test "a job that is cancelled while a launch hangs still saves its checkpoint" {
	cluster
	job=$(submit 'trap "sleep 1; touch /work/saved; exit" TERM; touch /work/up
		until [ -e /work/frozen ]; do sleep 0.2; done
		srun -o /scratch/out.%t true & while :; do sleep 0.2; done')
	within 15 test -e up
	freeze
	touch frozen
	within 20 is_stuck_launching
	scancel "$job"
	within 20 test -e saved
	thaw
	within 30 all_is_clean
	matches "$(sweeps)" '^terminated'
}

# bats test_tags=core,v1
@test "a job with a dead slurmstepd gets SIGTERM, and then its KillWait" {
	cluster
	job=$(submit 'trap "sleep 3; touch /work/saved" TERM; touch /work/up; while :; do sleep 0.2; done')
	within 15 test -e up
	kill -KILL "$(stepd_of "$job.batch")"
	scancel "$job"
	within 30 all_is_clean
	test -e saved
	equal "$(sweeps)" 'terminated killed'
}

# bats test_tags=v1,long
@test "a slurmstepd does not remove a cgroup that a later run has claimed" {
	cluster
	job=$(submit 'touch /work/up; until [ -e /work/go ]; do sleep 0.2; done')
	within 15 test -e up
	dir=$(step_cgroup batch)
	# The fifth number of the owner note is the time of the claim.
	python3 -c 'import os, sys, time
note = os.getxattr(*sys.argv[1:]).split()
note[4] = b"%d" % (time.monotonic() * 1000)
os.setxattr(*sys.argv[1:], b" ".join(note))' "$dir" trusted.cgroup2x.owner
	touch go
	within 30 all_is_clean
	within 5 has_event '.event == "sweep" and .action == "removed"'
}

@test "a requeued job outlives a clock that is set back" {
	cluster
	second_run 'touch /work/again; until [ -e /work/go ]; do sleep 0.2; done; echo survived'
	within 30 test -e again
	within 20 janitor_is_idle
	set_back=yes
	date -s '-60 seconds' >/dev/null
	janitor_catches_up
	throughout 7 job_is "$job" RUNNING
	date -s '+60 seconds' >/dev/null
	set_back=''
	touch go
	within 15 job_is "$job" COMPLETED
	said "$job" survived
	no_event true
}

# Sets job to one whose slurmstepd has died, and whose node has been down.
crash_node() {
	job=$(submit "$1" "${2:-}"'srun true; spawn -n orphan 1; touch /work/up; exec sleep 600')
	within 15 test -e up
	slurmd_stop
	kill -KILL "$(stepd_of "$job.batch")"
	scontrol update NodeName=node1 State=DOWN Reason=test
	# The controller would go on trying to tell the node, but not after this.
	controller_stop
	controller_start
}

@test "a job that ended while slurmd was away leaves nothing" {
	cluster
	crash_node --no-requeue
	within 15 job_is_over "$job"
	slurmd_start
	scontrol update NodeName=node1 State=RESUME || node_is_up
	within 40 all_is_clean
}

# bats test_tags=long
@test "a job that comes back after its node was down can end like any other" {
	cluster
	crash_node --requeue '[ -z "$SLURM_RESTART_COUNT" ] || { touch /work/again; exec sleep 600; }; '
	within 15 job_is "$job" PENDING
	slurmd_start
	scontrol update NodeName=node1 State=RESUME || node_is_up
	within 40 not alice_runs orphan
	start_again "$job"
	within 60 test -e again
	held=$(stepd_of "$job.batch")
	kill -STOP "$held"
	throughout 3 alice_runs sleep
	scancel "$job"
	within 30 alice_has_no_processes
	kill -CONT "$held"
	within 30 all_is_clean
}

# bats test_tags=long
@test "a job whose end slurmd could not save leaves nothing" {
	cluster AuthInfo=cred_expire=10
	orphan 1
	janitor_catches_up
	# A mount that was there before the janitor would be busy with its lock.
	mount --bind -o ro "$SPOOL" "$SPOOL"
	scancel "$job"
	within 20 is_after $((EPOCHSECONDS + 13))
	mount -o remount,bind,rw "$SPOOL"
	within 60 all_is_clean
}

@test "a step that is first seen beside its job's revocation is not left in doubt" {
	cluster KillWait=20
	job=$(submit 'trap "" TERM; touch /work/up; exec sleep 600')
	within 15 test -e up
	held=$(stepd_of "$job.batch")
	scancel "$job"
	dir=$(step_cgroup batch)
	within 10 has_note term "$dir"
	within 10 has_note job_over "$dir"
	# The next janitor cannot know which of the two came first.
	kill -KILL "$(slurmd_pid)"
	slurmd_stop
	python3 -c 'import os, sys; os.removexattr(sys.argv[1], "trusted.cgroup2x.job_over")' "$dir"
	calls=$(controller_calls JOB_INFO_SINGLE)
	slurmd_start
	kill -STOP "$held"
	within 60 alice_has_no_processes
	matches "$(sweeps)" killed
	equal "$(controller_calls JOB_INFO_SINGLE)" $((calls + 1))
	kill -CONT "$held"
	within 40 all_is_clean
}

# bats test_tags=long
@test "a slurmstepd of another name is not taken for dead" {
	cluster
	cluster_spoil
	cp "$LAB_PREFIX/sbin/slurmstepd" /var/tmp/stepd-debug
	# Slurm itself goes by the first argument.
	printf '#!/bin/bash\nexec -a slurmstepd /var/tmp/stepd-debug "$@"\n' >/var/tmp/stepd
	chmod +x /var/tmp/stepd
	slurmd_stop
	slurmd_start -D -d /var/tmp/stepd
	timeout 100 srun -Z -w node1 sh -c 'touch /work/up; until [ -e /work/go ]; do sleep 0.2; done' 3>&- &
	within 20 test -e up
	janitor_catches_up
	throughout 8 kill -0 $!
	touch go
	wait $!
	no_event true
}

# bats test_tags=long
@test "a job's end is seen in a list that is renamed into place" {
	cluster
	job=$(submit 'touch /work/up; exec sleep 600')
	within 15 test -e up
	dir=$(step_cgroup batch)
	# slurmd saves the revocation in a folder that the janitor does not watch.
	held=$(stepd_of "$job.batch")
	kill -STOP "$held"
	mkdir hidden aside
	mount --bind "$SPOOL" hidden
	cp "$SPOOL/cred_state" aside/
	mount --bind aside "$SPOOL"
	cp aside/cred_state before
	scancel "$job"
	within 10 not cmp -s before aside/cred_state
	within 10 not test -e aside/cred_state.new
	not has_note job_over "$dir"
	umount "$SPOOL"
	cp aside/cred_state hidden/moved
	mv hidden/moved hidden/cred_state
	umount hidden
	within 10 has_note job_over "$dir"
	kill -CONT "$held"
	within 40 all_is_clean
}
