#!/usr/bin/env bats
# Nodes on which slurmd is in a pod, or is denied something.

load common

pod_pid() {
	pgrep -P "$(unit_pid slurmd)"
}

in_pod() {
	nsenter -t "$(pod_pid)" --pid --mount --cgroup "$@"
}

# start_pod KIND CONTROLLER...
start_pod() {
	cluster
	slurmd_stop
	configure cgroup:IgnoreSystemd=yes cgroup:EnableControllers=yes 2x:PidsPerCpu=50
	cluster_spoil
	start_unit slurmd -E "PATH=$PATH" "$BATS_TEST_DIRNAME/pod" "$@"
	within 30 slurmd_answers
	within 30 node_is_up
}

tidy_up() {
	local pid
	thaw
	cluster_spoil
	[[ -d $CGROUP/kubepods ]] || return 0
	scancel -u alice
	within 20 queue_is_empty || true
	pid=$(pod_pid) && kill -KILL "$pid" && within 30 is_gone "$pid"
	stop_unit slurmd
	find "$CGROUP/kubepods" -depth -type d -delete
	cluster
}

# bats test_tags=long
@test "as pid 1 of a pod, slurmd names victims, sets the cap and explains a drain" {
	start_pod privileged cpu cpuset memory pids
	run -1 srun --mem=40M hog 100
	matches "$output" 'hog \(pid [0-9]+, .*\) was killed .* 40.0 MiB'
	run srun -c1 spawn 200
	has_event '.event == "pids_limit"'
	stick_leftover
	within 30 reason_is_ours
	run -1 in_pod cgroup2x status
	matches "$output" "$(last_job).batch .* stuck"
}

@test "in a pod without cpuset jobs run and check warns, though Slurm has moved pid 1" {
	start_pod private cpu memory
	run -0 srun echo ran
	matches "$output" ran
	not logged 'janitor cannot'
	run -0 in_pod cgroup2x check --json
	equal "$(jq -r '.checks[] | select(.check == "cpuset" or .check == "pids") | .result' <<<"$output" | sort | xargs)" 'note warning'
}

@test "a slurmd that can neither write notes nor read the kernel log says so once, and so do check and status" {
	cluster cgroup:ConstrainDevices=no
	slurmd_stop
	start_unit slurmd -p 'CapabilityBoundingSet=~CAP_SYS_ADMIN CAP_SYSLOG' "$LAB_PREFIX/sbin/slurmd" -D
	within 30 slurmd_answers
	within 20 node_is_up
	srun true
	run -1 srun --mem=40M hog 100
	matches "$output" "$(oom_line 1 '[0-9]+.0')"
	equal "$(count "$(log)" 'lacks extended attributes')" 1
	equal "$(count "$(log)" 'lacks a readable /dev/kmsg')" 1
	run -1 cgroup2x check --strict
	matches "$output" 'warning .*extended attributes'
	matches "$output" 'warning .*/dev/kmsg'
	run cgroup2x status
	matches "$output" 'without extended attributes'
}

@test "where Slurm's cgroups cannot be seen, check and status say so" {
	cluster
	elsewhere() {
		unshare --cgroup --mount sh -c "umount $CGROUP && mount -t cgroup2 none $CGROUP && $*"
	}
	run -2 elsewhere cgroup2x status
	matches "$output" 'cannot list the steps'
	run -1 elsewhere cgroup2x check
	matches "$output" 'slurmd runs, but its cgroups cannot be seen'
}
