# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Running small jobs on the node, and asking Slurm about them.

JOB_NAME=cgroup2x-selftest-$$-$RANDOM
REQUEST_MB=128

# How many seconds a job may wait for the node.
START_S=60

# What scontrol said of the node at the last read_node.
NODE_LINE=''

# From the last run_job: the job's facts by name, its other output, and the exit
# status of srun.
declare -A SAID=()
OUTPUT='' STATUS=0

# The caller may be inside a job, or have defaults for Slurm's commands. Drop
# those variables, but keep the ones that are needed to reach Slurm and to be
# allowed a job. Then ask for the policies that the tests expect.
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

# Ask scontrol about the node. If that fails, NODE_LINE holds the error.
read_node() {
	NODE_LINE=$(scontrol show node "$NODE" 2>&1)
}

# node_field NAME: print a field of the node, as read_node last found it.
node_field() {
	grep -oE "(^| )$1=[^ ]*" <<<"$NODE_LINE" | sed -n '1s/^[^=]*=//p'
}

# Print the node's reason without Slurm's "[user@time]", or nothing if it has
# none.
node_reason() {
	sed -n 's/^ *Reason=\(.*\) \[[^]]*\]$/\1/p; t; s/^ *Reason=//p' <<<"$NODE_LINE" | grep -vx none
}

# Set OPTIONS to those that every job of ours has.
job_options() {
	OPTIONS=(--nodes=1 --ntasks=1 "--nodelist=$NODE" "--job-name=$JOB_NAME" --time=3
		"--mem=${REQUEST_MB}M" --chdir=/ ${PARTITION:+"--partition=$PARTITION"}
		${ACCOUNT:+"--account=$ACCOUNT"} ${RESERVATION:+"--reservation=$RESERVATION"})
}

# script_for FUNCTION [ARGUMENT...]: print a job script that calls this function
# of on_node.bash.
script_for() {
	cat "$HERE/on_node.bash"
	printf '%q ' "$@"
}

# run_job [SRUN_OPTION...] FUNCTION [ARGUMENT...]: run a function of
# on_node.bash in a job, and wait for it. Set SAID, OUTPUT and STATUS. Fail only
# if the job did not start.
run_job() {
	local word name value
	job_options
	while [[ $1 == --* ]]; do
		OPTIONS+=("$1")
		shift
	done
	# bash runs no trap during a command in the foreground, but does during
	# "wait".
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

# submit SCRIPT [SBATCH_OPTION...]: submit a batch job, and set JOB to its id.
# On failure, OUTPUT holds the error.
submit() {
	job_options
	JOB=$(sbatch --parsable --no-requeue --output=/dev/null "${OPTIONS[@]}" "${@:2}" \
		2>"$WORK/output" <<<$'#!/usr/bin/env bash\n'"$1")
	OUTPUT=$(<"$WORK/output")
	JOB=${JOB%%;*}
	[[ $JOB ]]
}

# Print the state of the job in JOB, or nothing if Slurm has forgotten it.
job_state() {
	squeue --noheader --states=all --jobs="$JOB" --format=%T 2>/dev/null
}

job_has_started() {
	[[ $(job_state) != PENDING ]]
}

job_has_ended() {
	[[ ! $(job_state) =~ ^(PENDING|CONFIGURING|RUNNING|COMPLETING)$ ]]
}

# within SECONDS COMMAND...: try the command every second until it succeeds.
# Fail if the time runs out first.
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
