# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Running small jobs on the node, and asking Slurm about them.

JOB_NAME=cgroup2x-selftest-$$-$RANDOM
REQUEST_MB=128
# For how long a job may wait for the node.
START_S=60
NODE_LINE=''
# What the last job has said.
declare -A SAID=()
OUTPUT='' STATUS=0

# The caller may be inside a job, or have defaults for Slurm's commands.
forget_environment() {
	local name
	for name in $(compgen -e); do
		case $name in
		SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT | SLURM_QOS | SBATCH_QOS) ;;
		SLURM_* | SBATCH_* | SRUN_* | SQUEUE_* | SCANCEL_* | CGROUP2X_*) unset "$name" ;;
		esac
	done
	export CGROUP2X_OOM_POLICY=continue CGROUP2X_OOM_STORM_ACTION=backoff
}

# If that fails, NODE_LINE has the error.
read_node() {
	NODE_LINE=$(scontrol show node "$NODE" 2>&1)
}

# node_field NAME: as read_node last found it.
node_field() {
	grep -oE "(^| )$1=[^ ]*" <<<"$NODE_LINE" | sed -n '1s/^[^=]*=//p'
}

node_reason() {
	sed -n 's/^ *Reason=\(.*\) \[[^]]*\]$/\1/p; t; s/^ *Reason=//p' <<<"$NODE_LINE" | grep -vx none
}

job_options() {
	OPTIONS=(--nodes=1 --ntasks=1 "--nodelist=$NODE" "--job-name=$JOB_NAME" --time=3
		"--mem=${REQUEST_MB}M" --chdir=/ ${PARTITION:+"--partition=$PARTITION"}
		${ACCOUNT:+"--account=$ACCOUNT"} ${RESERVATION:+"--reservation=$RESERVATION"})
}

# script_for FUNCTION [ARGUMENT...]
script_for() {
	cat "$HERE/on_node.bash"
	printf '%q ' "$@"
}

# run_job [SRUN_OPTION...] FUNCTION [ARGUMENT...]: sets SAID, STATUS, and OUTPUT
# for all that is no fact. It fails if the job has not started.
run_job() {
	local word name value
	job_options
	while [[ $1 == --* ]]; do
		OPTIONS+=("$1")
		shift
	done
	# In the background, so that a signal is acted on at once.
	srun --immediate=$START_S --quiet "${OPTIONS[@]}" bash -c "echo fact started yes
		$(script_for "$@")" </dev/null >"$WORK/output" 2>&1 &
	SRUN_PID=$!
	wait "$SRUN_PID"
	STATUS=$? SRUN_PID='' SAID=()
	while read -r word name value; do
		[[ $word != fact || -z $name ]] || SAID[$name]=$value
	done <"$WORK/output"
	OUTPUT=$(grep -av '^fact ' "$WORK/output")
	[[ ${SAID[started]:-} ]]
}

# submit SCRIPT [SBATCH_OPTION...]: sets JOB, or fails and sets OUTPUT.
submit() {
	job_options
	JOB=$(sbatch --parsable --no-requeue --output=/dev/null "${OPTIONS[@]}" "${@:2}" \
		2>"$WORK/output" <<<$'#!/usr/bin/env bash\n'"$1")
	OUTPUT=$(<"$WORK/output")
	JOB=${JOB%%;*}
	[[ $JOB ]]
}

job_state() {
	squeue --noheader --states=all --jobs="$JOB" --format=%T 2>/dev/null
}

job_has_started() {
	[[ $(job_state) != PENDING ]]
}

job_has_ended() {
	[[ ! $(job_state) =~ ^(PENDING|CONFIGURING|RUNNING|COMPLETING)$ ]]
}

# within SECONDS COMMAND...: wait until the command succeeds.
within() {
	local until=$((SECONDS + $1))
	until "${@:2}"; do
		((SECONDS < until)) || return 1
		sleep 1
	done
}

cancel_jobs() {
	[[ -z ${SRUN_PID:-} ]] || kill "$SRUN_PID" 2>/dev/null
	scancel --quiet --user="$UID" --name="$JOB_NAME" 2>/dev/null
}
