# shellcheck shell=bash
# Fork bombs, for the tests and the benchmark. Needs cluster.bash.

# shellcheck disable=SC2034 # for those who source this
declare -gA BOMBS=([bash]="bash -c 'b() { b | b & }; b 2>/dev/null; sleep 600'" [c]='spawn bomb')

bomb_has_hit_a_limit() {
	grep -qE '^(max|oom) [1-9]' "$dir/pids.events" "${dir%/step_*}/memory.events"
}

# light_bomb MEMORY KIND: set job, its stepd and the dir of its processes, and
# return once the bomb can grow no more.
light_bomb() {
	rm -f /work/up /work/go
	job=$(submit --mem="$1" "touch /work/up; until [ -e /work/go ]; do sleep 0.1; done; exec ${BOMBS[$2]}")
	within 10 test -e /work/up
	# Later, ps and pgrep would wait for the bomb's processes.
	stepd=$(stepd_of "$job.batch")
	dir=$(realpath "$(cgroup_of "$stepd")/../user")
	touch /work/go
	within 90 bomb_has_hit_a_limit
	sleep 2
}
