# shellcheck shell=bash
# Fork bombs, for the tests and the benchmark. Needs cluster.bash.

# The OOM killer is steered away from the task, whose death would end the step.
declare -gA BOMBS=(
	[bash]="bash -c 'b() { b | b & }; (echo 1000 >/proc/self/oom_score_adj; b) 2>/dev/null; sleep 600'"
	[c]='spawn bomb'
)

bomb_has_hit_a_limit() {
	grep -qsE '^(max|oom) [1-9]' "$dir/pids.events" "${dir%/step_*}/memory.events"
}

# light_bomb MEMORY KIND [COMMAND]: in a batch step, after that shell command.
# Set job, the stepd and the dir of its processes, and return once it can grow
# no more.
light_bomb() {
	rm -f /work/up /work/go
	echo "${3:-:}; touch /work/up; until [ -e /work/go ]; do sleep 0.1; done; exec ${BOMBS[$2]}" >/work/bomb
	job=$(submit --mem="$1" 'exec sh /work/bomb')
	within 20 test -e /work/up
	# Later, ps and pgrep would wait for the bomb's processes.
	stepd=$(stepd_of "$job.batch")
	dir=$(realpath "$(cgroup_of "$stepd")/../user")
	touch /work/go
	within 90 bomb_has_hit_a_limit
	sleep 2
}

# slurmd answers the controller late while it waits for a starved slurmstepd. The
# node is then "not responding" until its next ping, or until slurmd registers.
node_outlasted_bomb() {
	not node_is_drained || return
	node_is_up || { slurmd_stop && slurmd_start; }
	within 30 node_is_up
}
