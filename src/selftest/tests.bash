# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The tests that are safe beside other jobs. Each name in TESTS has a function
# test_NAME. They run in this order, and later tests use what earlier ones
# found.

TESTS=(plugins janitor healthy cores devices memory message record batch retries detached)

# From test_memory: the job that had an OOM kill, and the line that it was told.
# If there was no kill, NO_KILLS says why the tests that need one are skipped.
KILLED_JOB='' KILL_LINE='' NO_KILLS=''

# From test_cores: not empty if even a small job is given the whole node.
HAS_WHOLE_NODE=''

# Fill in FACT, from a first job on the node.
survey_node() {
	local name
	run_job job_survey "$COMMAND" || give_up "cannot run a job on $NODE: $OUTPUT"
	for name in "${!SAID[@]}"; do
		FACT["$name"]=$(plain "${SAID[$name]}")
	done
	FACT[slurm]=$(node_field Version)
	: "${FACT[cgroup2x]:=no cgroup2x}" "${FACT[Enforce]:=unknown}" "${FACT[kernel]:=unknown}" "${FACT[cgroup]:=?}"
	FACT[cgroup2x]=${FACT[cgroup2x]%%, *}
}

# Like run_job, but if the job does not start, also mark the test as skipped.
try_job() {
	run_job "$@" && return
	skip "The job did not start: $OUTPUT"
	return 1
}

# Succeed if jobs can safely be given an OOM kill. If not, mark the test as
# skipped.
can_kill() {
	[[ $NO_KILLS ]] || return 0
	skip "$NO_KILLS"
	return 1
}

test_plugins() {
	local check
	if [[ -z ${FACT[command]:-} ]]; then
		fail "The node has no cgroup2x command."
		return
	fi
	for check in proctrack task; do
		if [[ ${FACT[check_$check]:-} != ok* ]]; then
			fail "cgroup2x check says: ${FACT[check_$check]:-${FACT[error]:-nothing}}"
			return
		fi
	done
	if [[ ${FACT[error]:-} || ${FACT[check_running]:-} == warning* ]]; then
		fail "cgroup2x check says: ${FACT[error]:-${FACT[check_running]#warning }}"
	elif [[ ${FACT[sees_slurmd]:-} && -z ${FACT[monitor]:-} ]]; then
		fail "slurm.conf names the plugins, but a step has no monitor thread."
	else
		pass "Both plugins are switched on."
	fi
}

test_janitor() {
	if [[ ${FACT[janitor]:-} ]]; then
		pass "The janitor runs."
	elif [[ ${FACT[sees_slurmd]:-} ]]; then
		fail "No janitor runs. On a switched node, the slurmd log says why."
	else
		skip "A job cannot see the node's daemons."
	fi
}

test_healthy() {
	try_job true || return
	if ((STATUS)) || [[ $OUTPUT == *cgroup2x:* ]]; then
		fail "A job that does nothing exited with $STATUS, and said: $OUTPUT"
	else
		pass "A healthy job gets no line from cgroup2x."
	fi
}

test_cores() {
	local most
	try_job job_cores || return
	if [[ ! "${SAID[given]:-} ${SAID[online]:-} ${SAID[reached]:-}" =~ ^[0-9]+\ [0-9]+\ [0-9]+$ ]]; then
		fail "The job could not count its CPUs: $OUTPUT"
		return
	fi
	# A job gets whole cores, also where Slurm counts a core as one CPU.
	most=$((SAID[given] * $(node_field ThreadsPerCore)))
	((SAID[given] < $(node_field CPUEfctv))) || HAS_WHOLE_NODE=yes
	if ((SAID[reached] > most)); then
		fail "A job with ${SAID[given]} of the node's CPUs can run on ${SAID[reached]}. Set ConstrainCores=yes in cgroup.conf."
	elif [[ $HAS_WHOLE_NODE ]] || ((SAID[reached] == SAID[online])); then
		skip "The job was given every core of the node."
	else
		pass "A job can run on ${SAID[reached]} of the node's ${SAID[online]} CPUs."
	fi
}

# Print the generic resource to test with: "gpu" if the node has one, or else
# one that has a File in this host's gres.conf. Print nothing if there is none.
choose_gres() {
	local names name conf=${SLURM_CONF:-/etc/slurm/slurm.conf}
	names=$(node_field Gres | tr , '\n' | grep -oE '^[A-Za-z][A-Za-z0-9_]*')
	grep -m1 -x gpu <<<"$names" && return
	for name in $names; do
		if grep -isE "^[^#]*Name=$name\b" "${conf%/*}/gres.conf" | grep -qi File=; then
			echo "$name"
			return
		fi
	done
}

# devices_that_are allowed|denied: list them, from the last job_devices.
devices_that_are() {
	printf '%s\n' "${!SAID[@]}" | sed -n "s/^$1://p" | sort
}

test_devices() {
	local gres denied gained
	gres=$(choose_gres)
	if [[ -z $gres ]]; then
		skip "The node has no GPU, or other device in gres.conf."
		return
	fi
	try_job job_devices || return
	denied=$(devices_that_are denied)
	try_job "--gres=$gres:1" job_devices || return
	gained=$(comm -12 <(echo "$denied") <(devices_that_are allowed))
	if [[ $gained ]]; then
		pass "Only a job that asks for a $gres can use $gained."
	elif [[ $HAS_WHOLE_NODE ]]; then
		skip "Each job is given the whole node, with its devices."
	else
		fail "A job that asks for a $gres gets no device that others lack. Set ConstrainDevices=yes in cgroup.conf."
	fi
}

test_memory() {
	NO_KILLS="The memory test has not passed."
	try_job job_kill || return
	if [[ ${SAID[unlimited]+set} ]]; then
		fail "A job that asks for $REQUEST_MB MiB has ${SAID[unlimited]:-no limit}, so no memory was touched. Set ConstrainRAMSpace=yes in cgroup.conf."
	elif [[ ${SAID[unsafe]:-} ]]; then
		skip "No memory was touched, since ${SAID[unsafe]}."
	elif [[ ${SAID[status]:-} == 137 || $OUTPUT == *'Out Of Memory'* ]]; then
		NO_KILLS='' KILLED_JOB=${SAID[job]}
		KILL_LINE=$(grep -am1 -o 'cgroup2x: .* killed on .*' <<<"$OUTPUT")
		pass "A process is killed at the job's limit of ${SAID[limit]} MiB."
	else
		fail "A process above the job's limit exited with ${SAID[status]:-no status}: $OUTPUT"
	fi
}

test_message() {
	can_kill || return
	if [[ $KILL_LINE == *'reached its memory limit'* ]]; then
		pass "$KILL_LINE"
	else
		fail "The kill in job $KILLED_JOB was not explained. $KILL_LINE"
	fi
}

test_record() {
	can_kill || return
	if [[ ${FACT[EventLog]:-} == none ]]; then
		skip "The node has EventLog=none."
	elif ((EUID)); then
		skip "Only root can read the records."
	elif try_job job_record "${FACT[command]:-cgroup2x}" "$KILLED_JOB"; then
		if [[ ${SAID[kills]:-} == [1-9]* ]]; then
			pass "cgroup2x why $KILLED_JOB shows the kill."
		else
			fail "cgroup2x why $KILLED_JOB shows no kill. $OUTPUT"
		fi
	fi
}

test_batch() {
	local state
	can_kill || return
	if ! submit "$(script_for job_kill)" || ! within $START_S job_has_started; then
		cancel_jobs
		skip "The job did not start. $OUTPUT"
		return
	fi
	within 200 job_has_ended
	state=$(job_state)
	case $state in
	OUT_OF_MEMORY) pass "A batch job that goes on after a kill ends as OUT_OF_MEMORY." ;;
	'') skip "Slurm forgot job $JOB before its state could be read." ;;
	*) fail "Job $JOB had a kill, but is $state." ;;
	esac
}

# If the node's settings keep test_retries from seeing a slowed loop, print
# which setting does.
why_no_backoff() {
	if [[ ! ${FACT[OomStormRounds]:-5} =~ ^([1-9]|1[0-9]|20)$ ]]; then
		echo "OomStormRounds=${FACT[OomStormRounds]}"
	elif [[ $KILL_LINE == *'whole step is ended'* ]]; then
		echo "a step is ended at its first kill"
	elif [[ ${FACT[UserOverrides]:-} == no && ${FACT[OomStormAction]:-} != backoff ]]; then
		echo "OomStormAction=${FACT[OomStormAction]}"
	fi
}

test_retries() {
	local why times is_slowed
	can_kill || return
	why=$(why_no_backoff)
	if [[ $why ]]; then
		skip "Retries are not slowed here: $why."
		return
	fi
	try_job job_retries $((${FACT[OomStormRounds]:-5} + 15)) || return
	if [[ ! "${SAID[fastest_ms]:-} ${SAID[last_ms]:-}" =~ ^[0-9]+\ [0-9]+$ ]]; then
		fail "The loop did not finish: $OUTPUT"
		return
	fi
	is_slowed=$((SAID[last_ms] >= SAID[fastest_ms] + 2000))
	times="Attempt ${SAID[attempts]} took $(seconds "${SAID[last_ms]}"), and the fastest $(seconds "${SAID[fastest_ms]}")."
	if [[ ${FACT[Enforce]} == no ]]; then
		if [[ $OUTPUT == *'would have been held'* ]] && ((!is_slowed)); then
			pass "A retry loop is told that it would have been slowed. $times"
		else
			fail "Under Enforce=no a retry loop must be told, and not slowed. $times"
		fi
	elif [[ $OUTPUT == *'so retries wait'* ]] && ((is_slowed)); then
		pass "A retry loop is slowed. $times"
	else
		fail "A retry loop was not slowed. $times"
	fi
}

test_detached() {
	try_job job_detached || return
	if [[ ! ${SAID[took_ms]:-} =~ ^[0-9]+$ ]]; then
		skip "The job could not start a second step: $OUTPUT"
	elif [[ ${SAID[alive]:-} ]]; then
		fail "Detached process ${SAID[alive]} has outlived its step."
	else
		pass "A detached process is gone when srun returns, ${SAID[took_ms]} ms after the task's exit."
	fi
}
