#!/usr/bin/env bats
# The Debian package, in a guest that has nothing else of ours.

load common

@test "the package installs, takes over, ends a storm, hands back and is removed" {
	not test -e "$LAB_PLUGINDIR/task_cgroup2x.so"
	cluster pair=stock UnkillableStepTimeout=60
	dpkg -i /lab/files/cgroup2x_*.deb
	run cgroup2x check
	matches "$output" 'ProctrackType=proctrack/cgroup2x'
	cluster UnkillableStepTimeout=60 2x:OomStormRounds=2 2x:OomStormAction=escalate
	cgroup2x check
	run -1 srun --mem=40M sh -c 'until hog 100; do :; done'
	matches "$output" 'It has been ended'
	job=$(last_job)
	logrotate --force /etc/logrotate.d/cgroup2x
	not test -s "$EVENTS"
	matches "$(cgroup2x why "$job")" 'It has been ended'
	cluster pair=stock UnkillableStepTimeout=60
	dpkg --purge cgroup2x
	equal "$(find /usr -name '*cgroup2x*')" ''
	run -1 srun --mem=40M hog 100
	lacks "$output" cgroup2x
}
