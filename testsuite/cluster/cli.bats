#!/usr/bin/env bats
# The cgroup2x command, under real Slurm.

load common

@test "check passes a switched node, and only warns before the switch" {
	cluster
	cgroup2x check
	run -1 cgroup2x check --strict
	matches "$output" 'UnkillableStepTimeout=50 or more'
	sed s/cgroup2x/cgroup/ "$SLURM_CONF" >stock.conf
	run -0 cgroup2x check --config stock.conf
	matches "$output" 'Set ProctrackType=proctrack/cgroup2x'
}

@test "why, report and metrics tell of an OOM kill" {
	cluster
	run ! srun --mem=50M hog 200
	within 5 has_event '.event == "oom_kill"'
	run -0 cgroup2x why "$(last_job)"
	matches "$output" '1 process was killed for lack of memory'
	cgroup2x report --json --since 1h | jq -e 'any(.by_user.rows[]; .name == "alice" and .oom_kills == 1)'
	cgroup2x metrics -o node.prom
	grep '^cgroup2x_oom_kills_total [1-9]' node.prom
	if command -v promtool; then
		promtool check metrics <node.prom
		promtool check rules /lab/etc/cgroup2x-alerts.yml
	fi
}

shows_stuck() {
	[[ $(cgroup2x status) == *"$1.batch is stuck"*'frozen file system'* ]]
}

@test "status shows a running step, and then what it is stuck on" {
	cluster
	freeze
	job=$(submit --mem=100M 'touch /scratch/file')
	within 10 is_stuck
	run -0 cgroup2x status
	matches "$output" "$job\.batch +alice +running .* 100\.0 MiB"
	scancel "$job"
	within 15 shows_stuck "$job"
	run -1 cgroup2x status
}
