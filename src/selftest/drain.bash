# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The test of --drain. A job's process gets stuck in a small file system that we
# have made and frozen. The janitor must then drain the node with a reason that
# names the cause. Afterwards the test thaws the file system and returns the
# node.

# The file system's folder, the job's id and the watchdog's pid. Each is set
# only while undo_drain has something to undo.
DRAIN_DIR='' DRAIN_JOB='' WATCHDOG=''
# A reason that somebody else has given the node during the test.
OTHERS_REASON=''

# Prints why the node must not be drained now, if there is a reason.
why_not_drain() {
	local jobs
	if ! read_node; then
		echo "scontrol fails: $NODE_LINE"
	elif ! jobs=$(squeue --noheader --all --nodelist="$NODE" --format='%A %j' 2>&1); then
		echo "squeue fails: $jobs"
	elif grep -vqE "^([0-9]+ $JOB_NAME)?\$" <<<"$jobs"; then
		echo "it has other jobs"
	# Some releases of Slurm show the reason of a past drain until the next
	# job. An idle node with such a reason is in service.
	elif [[ $(node_reason) && "$(node_field State) $(node_reason)" != 'IDLE Kill task failed'* ]]; then
		echo "it has the reason: $(node_reason)"
	elif [[ $(node_field State) =~ DRAIN|DOWN|FAIL|REBOOT ]]; then
		echo "its state is $(node_field State)"
	fi
}

require_drain_is_safe() {
	local program why host
	((EUID == 0)) || give_up "selftest --drain needs root"
	host=$(node_field NodeHostName)
	[[ ${host%%.*} == "${HOSTNAME%%.*}" ]] || give_up "selftest --drain must run on $NODE itself"
	for program in fsfreeze mkfs.ext4 mount; do
		command -v $program >/dev/null || give_up "selftest --drain needs $program, which is not in PATH"
	done
	why=$(why_not_drain)
	[[ -z $why ]] || give_up "will not drain $NODE: $why"
}

# freeze_file_system SECONDS: make, mount and freeze the file system. A watchdog
# in a session of its own thaws it after SECONDS, even if this script is killed.
freeze_file_system() {
	DRAIN_DIR=$(mktemp -d /run/cgroup2x-selftest.XXXXXX) &&
		mkdir "$DRAIN_DIR/mount" &&
		truncate -s 8M "$DRAIN_DIR/image" &&
		mkfs.ext4 -q -F "$DRAIN_DIR/image" &&
		mount -o loop "$DRAIN_DIR/image" "$DRAIN_DIR/mount" || return
	# shellcheck disable=SC2016 # for the watchdog's shell
	setsid bash -c 'sleep "$1"; mountpoint -q "$2" && fsfreeze -u "$2"' watchdog "$1" "$DRAIN_DIR/mount" \
		</dev/null >/dev/null 2>&1 &
	WATCHDOG=$!
	fsfreeze -f "$DRAIN_DIR/mount"
}

# Thaw only while our file system is mounted. Otherwise fsfreeze would act on
# the one that holds the mount point.
thaw_file_system() {
	! mountpoint -q "$DRAIN_DIR/mount" || fsfreeze -u "$DRAIN_DIR/mount" 2>/dev/null
}

# Try to unmount the file system. Succeed if it is no longer mounted.
is_unmounted() {
	! mountpoint -q "$DRAIN_DIR/mount" || umount "$DRAIN_DIR/mount" 2>/dev/null
}

# Set DRAINED_BY to one of these:
# - nobody: the node is not drained.
# - janitor: it has the janitor's reason for our job.
# - slurm: it has Slurm's own reason, for our job or for no named job. Before
#   25.05, that reason names none.
# - other: it has any other reason, which is kept in OTHERS_REASON.
# - unknown: scontrol has failed.
read_drain() {
	local reason
	DRAINED_BY=unknown
	read_node || return 0
	reason=$(node_reason)
	if [[ $(node_field State) != *DRAIN* ]]; then
		DRAINED_BY=nobody OTHERS_REASON=''
	elif [[ $reason == "Kill task failed: step $DRAIN_JOB."* ]]; then
		DRAINED_BY=janitor
	elif [[ $reason =~ ^'Kill task failed'($|" (JobId=$DRAIN_JOB"[^0-9]) ]]; then
		DRAINED_BY=slurm
	else
		DRAINED_BY=other OTHERS_REASON=$reason
	fi
}

# is_drained_by REGEX: read the node again, and match DRAINED_BY against REGEX.
is_drained_by() {
	read_drain
	[[ $DRAINED_BY =~ ^($1)$ ]]
}

has_no_cgroup() {
	local answer
	answer=$("$COMMAND" status --json "$DRAIN_JOB") && [[ $answer != *'"cgroup":'* ]]
}

# Take back the drain that the test has caused, and no other. Slurm's reason may
# have overwritten somebody else's, which the janitor puts back within seconds,
# so first wait for Slurm's reason to go. Slurm and the janitor can each write
# once more after the thaw. Succeed only when four looks in a row, a second
# apart, find no drain of ours.
return_node() {
	local quiet=0 until=$((SECONDS + 45))
	within 15 is_drained_by 'nobody|janitor|other'
	while ((quiet < 4 && SECONDS < until)); do
		if is_drained_by 'nobody|other'; then
			quiet=$((quiet + 1))
		elif [[ $DRAINED_BY != unknown && $OTHERS_REASON ]]; then
			quiet=0
			scontrol update NodeName="$NODE" State=DRAIN Reason="$OTHERS_REASON"
		elif [[ $DRAINED_BY != unknown ]]; then
			quiet=0
			# Some releases keep the reason of a node that returns.
			scontrol update NodeName="$NODE" State=UNDRAIN Reason=none
		fi
		sleep 1
	done
	((quiet == 4))
}

undo_drain() {
	[[ $DRAIN_DIR ]] || return 0
	thaw_file_system
	[[ -z $WATCHDOG ]] || kill -- "-$WATCHDOG" 2>/dev/null
	cancel_jobs
	# A job that has not run can have caused no drain.
	if [[ $DRAIN_JOB && -e $DRAIN_DIR/started ]]; then
		JOB=$DRAIN_JOB
		within 60 job_has_ended
		return_node || say "$NODE may still be drained. To return it: scontrol update NodeName=$NODE State=UNDRAIN"
	fi
	within 10 is_unmounted || umount -l "$DRAIN_DIR/mount"
	rm -rf --one-file-system "$DRAIN_DIR"
	DRAIN_DIR='' DRAIN_JOB='' WATCHDOG=''
}

# judge_drain SECONDS: wait that long for the drain, thaw the file system, and
# give the test its result. The job must have started.
judge_drain() {
	local start=$SECONDS reason took
	if ! within "$1" is_drained_by 'janitor|other'; then
		reason=$(node_reason)
		fail "After $1 s the node's reason is: ${reason:-none}"
		return
	fi
	reason=$(node_reason) took=$((SECONDS - start))
	thaw_file_system
	if [[ $OTHERS_REASON ]]; then
		skip "Somebody else has drained the node meanwhile: $OTHERS_REASON"
	elif [[ $reason != *'frozen file system'* ]]; then
		fail "The reason does not name the frozen file system: $reason"
	elif ! within 60 has_no_cgroup; then
		fail "The step's cgroup was not removed after the thaw."
	elif [[ ${FACT[AutoResume]:-} != yes || ${FACT[Enforce]} != yes ]]; then
		if return_node; then
			pass "Drained after $took s: $reason. Returned with: scontrol update NodeName=$NODE State=UNDRAIN"
		else
			fail "The node could not be returned. Its reason is: $(node_reason)"
		fi
	elif within 90 is_drained_by nobody; then
		pass "Drained after $took s: $reason. Returned by AutoResume."
	else
		fail "AutoResume has not returned the node."
	fi
}

test_drain() {
	local why timeout_s wait_s
	why=$(why_not_drain)
	# The first two results are those of the tests "plugins" and "janitor".
	# Without a janitor, nobody would put back a reason that Slurm's drain
	# has overwritten.
	[[ "${RESULTS[*]:0:2}" != *failed* ]] || why="the plugins or the janitor are not at work"
	if [[ $why ]]; then
		skip "The node was not drained, since $why."
		return
	fi
	timeout_s=$(scontrol show config | sed -n 's/^UnkillableStepTimeout *= *\([0-9]*\).*/\1/p')
	wait_s=$((${timeout_s:-60} + 60))
	printf 'takes about %d s ... ' $((${timeout_s:-60} + 15)) >&2
	if ! freeze_file_system $((START_S + wait_s + 60)) >"$WORK/output" 2>&1; then
		skip "Cannot make a file system to freeze: $(<"$WORK/output")"
	elif ! submit "touch $DRAIN_DIR/started; touch $DRAIN_DIR/mount/file & sleep 1" --exclusive; then
		skip "The job did not start. $OUTPUT"
	elif DRAIN_JOB=$JOB && ! within $START_S job_has_started; then
		skip "The job did not start."
	else
		judge_drain "$wait_s"
	fi
	undo_drain
}
