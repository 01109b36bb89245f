# shellcheck shell=bash
# What every test file loads. Tags choose where a test runs besides 24.11:
# "v1" on cgroup v1, and "core" in a container, on other kernels, and on Slurm
# 22.05 with v2 and no PSI. Plain scripts/check runs all but the "long" ones on
# 24.11, those that are both "core" and "v1" on v1, and the "stuck" ones on the
# newest kernel. scripts/check --long runs the rest.

# shellcheck source=testsuite/lab/guest/cluster.bash
. /lab/testsuite/lab/guest/cluster.bash

[[ -z ${BATS_VERSION:-} ]] || bats_require_minimum_version 1.8.0

srun() {
	as_alice timeout -k 5 "${SRUN_LIMIT:-100}" srun "$@"
}

# For a job that makes cgroups of its own.
srun_as_root() {
	timeout -k 5 100 srun "$@"
}

# log_in COMMAND...: run it as a login that pam_slurm_adopt has adopted.
log_in() {
	local module=$LAB_PREFIX/lib/security/pam_slurm_adopt.so
	[[ -e $module ]] || module=pam_slurm_adopt.so
	printf 'account required %s\n' "$module" \
		"pam_exec.so /usr/bin/env PATH=$PATH $*" >/etc/pam.d/sshd
	pamtester sshd alice acct_mgmt || return
	# Slurm sees the login's exit up to a second late, and can crash if the
	# job is ending by then. See doc/internals/support.md.
	since 25.11 || sleep 2
}

needs_reconfigure() {
	[[ -z $LAB_CONTAINER || $RELEASE != 24.11 ]] ||
		skip "slurmd 24.11 cannot be reconfigured in a cgroup namespace; see doc/internals/support.md"
}

last_job() {
	squeue -h -t all -u alice,root -S -i -o %i | sed -n 1p
}

job_comment() {
	scontrol show job "$1" | sed -n 's/^ *AdminComment=\(.*[^ ]\) *$/\1/p'
}

# A record that cannot be parsed must not pass for one that has no events.
events() {
	jq -r "$1" "$EVENTS" || { echo "cannot parse $EVENTS" && false; }
}

has_event() {
	local found
	found=$(events "select($1) | .event") && [[ $found ]]
}

no_event() {
	equal "$(events "select($1) | tojson")" ''
}

# throughout SECONDS COMMAND...: for what must not change in that time.
throughout() {
	local - until=$(($(now_ms) + $1 * 1000))
	set +T
	while "${@:2}"; do
		(($(now_ms) < until)) || return 0
		sleep 0.2
	done
	echo "not throughout $1 s: ${*:2}" >&2
	return 1
}

# polls THREAD_DIRECTORY [MS]: it sleeps in poll(2), with no timer or with one of
# at least MS. The call is number 7, and its timeout the third argument.
polls() {
	local call timeout
	read -r call _ _ timeout _ <"$1/syscall"
	[[ $call == 7 ]] && (((timeout & 0xffffffff) >= ${2:-0xffffffff}))
}

janitor_has_slept_since() {
	local janitor
	janitor=$(janitors)
	(($(switches "$janitor/status") > $1)) && ! pgrep -x cg2x-call >/dev/null && polls "$janitor" 1
}

# Wake the janitor for every step, and wait until it has done all that is due.
janitor_catches_up() {
	local before job
	within 10 has_janitor
	before=$(switches "$(janitors)/status")
	for job in $(job_cgroups); do
		touch -c "$job"/step_*
	done
	within 20 janitor_has_slept_since "$before"
	# It puts off its look at a running step.
	sleep 2
	within 20 janitor_has_slept_since "$before"
}

# It plans nothing more. Before 23.11 it looks for a reconfigure while drained.
janitor_is_idle() {
	local least=''
	since 23.11 || least=9000
	has_janitor && ! pgrep -x cg2x-call >/dev/null && polls "$(janitors)" $least
}

# stuck_for MS: some step has resisted SIGKILL for that long.
stuck_for() {
	cgroup2x status --json | jq -e "any(.steps[]; .stuck_ms >= $1)" >/dev/null
}

# has_note NAME DIRECTORY
has_note() {
	python3 -c 'import os, sys; os.getxattr(*sys.argv[1:])' "$2" "trusted.cgroup2x.$1" 2>/dev/null
}

# is_after SECOND: of the wall clock.
is_after() {
	((EPOCHSECONDS > $1))
}

# start_again JOB: slurmd refuses a credential of the same second as the revocation.
# Slurm may have started it meanwhile.
start_again() {
	within 5 is_after "$EPOCHSECONDS"
	scontrol update JobId="$1" StartTime=now || job_is "$1" RUNNING
}

# equal ACTUAL EXPECTED
equal() {
	[[ $1 == "$2" ]] || {
		printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
		return 1
	}
}

# matches TEXT REGEX
matches() {
	[[ $1 =~ $2 ]] || {
		printf 'no match for: %s\n  in: %s\n' "$2" "$1" >&2
		return 1
	}
}

# lacks TEXT REGEX
lacks() {
	[[ ! $1 =~ $2 ]] || {
		printf 'unwanted: %s\n  in: %s\n' "$2" "$1" >&2
		return 1
	}
}

# between LOW VALUE HIGH
between() {
	(($1 <= $2 && $2 <= $3)) || {
		echo "$2 is not between $1 and $3" >&2
		return 1
	}
}

# count TEXT REGEX: the lines that match.
count() {
	grep -cE -- "$2" <<<"$1" || true
}

logged() {
	grep -aqE -- "$1" <(log)
}

log() {
	cat "$SLURMD_LOG"
}

out() {
	cat "/work/$1.out"
}

said() {
	grep -qsE -- "$2" "/work/$1.out"
}

# Stock's line, in the words of this release.
oom_line() {
	if ! since 23.02; then
		echo "error: Detected $1 oom-kill event\(s\) in StepId=$2\. Some of your processes may have been killed by the cgroup out-of-memory handler\."
	else
		echo "error: Detected $1 oom_kill event$([[ $1 == 1 ]] || echo s) in StepId=$2\. Some of the step tasks have been OOM Killed\."
	fi
}

alice_runs() {
	pgrep -u alice -x "$1" >/dev/null
}

is_stuck() {
	[[ $(ps -L -u alice -o s=) == *D* ]]
}

reason_is_ours() {
	[[ $(sinfo -h -n node1 -o '%T %E') == drain*' Kill task failed: '* ]]
}

reason_has() {
	[[ $(node_reason) == *$1* ]]
}

hang_fuse() {
	hangfs /hung 3>&- &
	echo $! >hangfs.pid
	within 5 grep -q hangfs /proc/mounts
}

# Sets job.
stick_leftover() {
	freeze
	job=$(submit --no-requeue 'spawn -f /scratch/x 1')
	within 10 is_stuck
}

# orphan SPAWN_ARGUMENTS: leave processes behind, kill slurmstepd, and set job.
orphan() {
	rm -f up
	job=$(submit "spawn -n orphan $1; touch /work/up; exec sleep 600")
	within 15 test -e up
	kill -KILL "$(stepd_of "$job.batch")"
}

# On v1, the stock proctrack plugin now and then leaves a job's empty cgroup.
remove_what_stock_leaks() {
	[[ $HIERARCHY == v1 ]] && grep -qx ProctrackType=proctrack/cgroup /etc/slurm/slurm.conf || return 0
	rmdir "$CGROUP"/freezer/slurm*/uid_*/job_* 2>/dev/null || true
}

all_is_clean() {
	queue_is_empty && alice_has_no_processes && remove_what_stock_leaks && no_job_cgroups
}

# slurmstepd has left the janitor nothing to kill.
is_cleared_by_slurmstepd() {
	within 20 all_is_clean && no_event '.action == "killed" or .action == "terminated"'
}

has_retried() {
	(($(oom_kills) > $1))
}

# An UnkillableStepProgram that adds a line to /work/program each time.
export PROGRAM=UnkillableStepProgram=/lab/testsuite/cluster/unkillable-program
# shellcheck disable=SC2034 # for the tests
HEALING=("$PROGRAM" 2x:AutoResume=yes)

setup() {
	cd /work || return
	rm -rf /work/* /scratch/*
	mkdir -p "${EVENTS%/*}"
	: >"$SLURMD_LOG"
	(umask 077 && : >"$EVENTS")
}

teardown() {
	local -
	set +T
	if [[ -z ${BATS_TEST_COMPLETED:-}${BATS_TEST_SKIPPED:-} ]]; then
		grep -vE 'task/(affinity|cgroup:)|subset of cpus|lacks|mpi|MPI|CPU' "$SLURMD_LOG" | tail -n 20 | cut -c1-400
		tail -n 15 /work/*.out 2>/dev/null | tail -n 60 | cut -c1-400
		timeout 5 sinfo -h -o '%T %E'
	fi
	[[ $(type -t tidy_up) != function ]] || tidy_up
	thaw
	[[ ! -e /work/hangfs.pid ]] || kill "$(</work/hangfs.pid)" 2>/dev/null || true
	umount -l /hung 2>/dev/null || true
	[[ -e /run/lab-controller ]] || return 0
	[[ -e /run/lab-unit-slurmctld ]] || controller_start
	if ! all_is_clean; then
		scancel -u alice
		scancel -u root
		pkill -KILL -u alice || true
		unit_runs slurmd || slurmd_start
		within 15 all_is_clean || remove_leftovers
	fi
	! node_is_up || return 0
	within 5 drain_has_settled 2>/dev/null || true
	scontrol update NodeName=node1 State=RESUME 2>/dev/null || true
}

# A slurmstepd that was stuck drains late, and the janitor then rewrites the
# reason. Either would undo a resume.
drain_has_settled() {
	not stepd_of '[0-9]+\.[a-z0-9]+' >/dev/null &&
		[[ ! $(node_reason) =~ ^'Kill task failed'($|' (') ]]
}

# What the stock pair leaks must not fail the next test.
remove_leftovers() {
	job_cgroups | xargs -r -I{} find {} -depth -type d -delete 2>/dev/null || true
}
