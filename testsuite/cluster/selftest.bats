#!/usr/bin/env bats
# cgroup2x selftest passes where it should, and fails where it should.

load common

# results RESULT: the tests that had it, from the JSON in $output.
results() {
	jq -r "[.tests[] | select(.result == \"$1\").test] | join(\" \")" <<<"$output"
}

node_is_as_before() {
	within 10 all_is_clean
	equal "$(node_state) $(node_reason)" 'idle none'
	equal "$(find /run -maxdepth 1 -name 'cgroup2x-selftest*')$(losetup)$(pgrep -f watchdog)" ''
}

tidy_up() {
	[[ ! -e /usr/libexec/moved ]] || mv /usr/libexec/{moved,cgroup2x-janitor}
	# RESUME would leave the reason.
	[[ $(node_reason) != 'bad dimm' ]] || scontrol update NodeName=node1 State=UNDRAIN Reason=none
}

# bats test_tags=core,v1
@test "selftest proves a switched node, drains it, and leaves it as it was" {
	cluster
	within 10 has_janitor
	run -0 --separate-stderr cgroup2x selftest --drain --partition lab -w node1 -A physics
	matches "$output" '^node1: 0 failed, 12 passed, 0 skipped'
	matches "$output" "Slurm $RELEASE.*Linux.*cgroup $HIERARCHY"
	between 1 "$(wc -L <<<"$output")" 80
	node_is_as_before
}

# bats test_tags=long
@test "selftest runs as a user inside a job, and expects of a trial what a trial gives" {
	cluster 2x:Enforce=no
	within 10 has_janitor
	run -0 --separate-stderr as_alice salloc -Q --mem=50M cgroup2x selftest --json
	equal "$(results skipped)" record
	matches "$output" 'would have been slowed'
}

# bats test_tags=long
@test "selftest fails on stock" {
	cluster pair=stock
	run -1 --separate-stderr cgroup2x selftest --json
	equal "$(results failed)" 'plugins janitor message record retries'
}

# bats test_tags=long
@test "selftest fails without a janitor, and for each limit that does not hold" {
	cluster
	mv /usr/libexec/{cgroup2x-janitor,moved}
	cluster cgroup:ConstrainDevices=no cgroup:ConstrainCores=no cgroup:ConstrainRAMSpace=no cgroup:ConstrainSwapSpace=no
	kills=$(oom_kills)
	run -1 --separate-stderr cgroup2x selftest --json
	equal "$(results failed)" 'plugins janitor cores devices memory'
	equal "$(results skipped)" 'message record batch retries'
	equal "$(oom_kills)" "$kills"
}

@test "selftest --drain refuses a user, a node with a job, and one with a reason" {
	cluster
	run -2 as_alice cgroup2x selftest --drain
	matches "$output" 'needs root'
	submit 'sleep 600'
	within 10 alice_runs sleep
	run -2 cgroup2x selftest --drain
	matches "$output" 'it has other jobs'
	scancel -u alice
	within 10 all_is_clean
	scontrol update NodeName=node1 State=DRAIN Reason='bad dimm'
	run -2 cgroup2x selftest --drain
	matches "$output" 'it has the reason: bad dimm$'
	run -2 cgroup2x selftest -w node9
	matches "$output" 'node9 not found'
}

has_started() {
	grep -q "$1" progress && not queue_is_empty
}

# interrupt_when COMMAND...: as Ctrl-C does, to the whole process group.
interrupt_when() {
	local pid status=0
	setsid env --default-signal=INT cgroup2x selftest --drain 2>progress 3>&- &
	pid=$!
	within 120 "$@"
	kill -INT -- -$pid
	wait $pid || status=$?
	equal $status 2
	node_is_as_before
}

# bats test_tags=long
@test "selftest cleans up after Ctrl-C, also while the node is drained" {
	cluster
	interrupt_when has_started retries
	interrupt_when node_is_drained
}

# bats test_tags=long
@test "selftest --drain leaves a drain that somebody sets meanwhile" {
	cluster
	within 10 has_janitor
	cgroup2x selftest --drain >table 2>/dev/null 3>&- &
	within 120 pgrep -r D -x touch
	scontrol update NodeName=node1 State=DRAIN Reason='bad dimm'
	wait $!
	grep 'skipped  drain' table
	equal "$(node_state) $(node_reason)" 'drained bad dimm'
}

# bats test_tags=long
@test "selftest sees AutoResume return the node, and tries a GPU" {
	configure
	echo 'Name=gpu File=/dev/widget[0-1]' >/etc/slurm/gres.conf
	cluster GresTypes=gpu 'NodeName=node1 CPUs=2 RealMemory=2200 Gres=gpu:2' 2x:AutoResume=yes
	echo 'Name=nic File=/dev/widget[0-1]' >/etc/slurm/gres.conf
	within 10 has_janitor
	run -0 --separate-stderr cgroup2x selftest --drain --json
	matches "$output" 'asks for a gpu can use .*/dev/widget.*Returned by AutoResume'
	node_is_as_before
}
