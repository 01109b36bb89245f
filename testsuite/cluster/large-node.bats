#!/usr/bin/env bats
# An outage catches many steps at once, on a node with 5,000 mounts. The benchmark
# has the same with 256 steps.

load common
load ../lab/guest/outage

# slurmd 25.11 works on the ends of 50 jobs at once, and leaves the rest waiting.
STEPS=48

all_are_on_record() {
	(($(grep -c '"event":"unkillable"' "$EVENTS") == STEPS))
}

# cancel_in_outage DRAINS_SO_FAR: returns when every step is overdue.
cancel_in_outage() {
	local start=$SECONDS drains=$1
	scancel -u alice
	within 90 drains_are_more_than "$drains"
	between 25 $((SECONDS - start)) 45
	within 60 all_are_on_record
}

# bats test_tags=long
@test "a large node drains on time in an outage, names the cause, and is resumed" {
	large_node KillWait=5 UnkillableStepTimeout=20 2x:AutoResume=yes
	begin_outage $STEPS
	cancel_in_outage "$(count_drains)"
	within 60 reason_has 'on fuse from hangfs'
	end_outage
	within 60 not node_is_drained
	within 120 all_is_clean
}

# bats test_tags=long
@test "a large node keeps an administrator's reason through an outage" {
	large_node KillWait=5 UnkillableStepTimeout=20 2x:AutoResume=yes
	begin_outage $STEPS
	scontrol update NodeName=node1 State=DRAIN Reason='bad dimm'
	cancel_in_outage "$(count_drains)"
	within 60 reason_has 'bad dimm'
	end_outage
	within 120 all_is_clean
	within 60 janitor_is_idle
	equal "$(node_reason)" 'bad dimm'
}
