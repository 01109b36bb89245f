# shellcheck shell=bash
# The soak's steps, each with its right outcome. Files of a lane's own begin
# with $mark.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2154 # the driver sets job and mark

# shellcheck disable=SC2034 # with their weights, for the driver
STEP_KINDS=(clean:24 failing:4 two-tasks:4 full-cache:2 talkative:2
	kills-its-child:3 oom:8 oom-of-child:4 oom-after-exit:3 kill-step:3
	storm:2 storm-beside-work:1 storm-ended:1 leftovers:18 slippery:4 own-cgroup:3
	sigkill:4 cancelled:8 signalled:3 suspended:2)

# start [SRUN_ARGUMENT...] SCRIPT: the script has $mark as $0. It waits for the
# file that HOLD names.
start() {
	local script=${*: -1}
	[[ -z ${HOLD:-} ]] ||
		script=": >\$0.held; until [ -e $HOLD ]; do sleep 0.3; done; $script"
	((step++))
	as_alice timeout --verbose -k 5 120 srun --jobid="$job" -n1 --mem=30M \
		"${@:1:$#-1}" sh -c "$script" "$mark" >"$mark.out" 2>&1 &
}

# finish STATE: OOM, or srun's exit status. A step that hung until its timeout
# fails, whatever srun has said.
finish() {
	local state=0
	wait $! || state=$?
	output=$(<"$mark.out")
	[[ $output != *'Out Of Memory'* ]] || state=OOM
	[[ $output != *'timeout: sending signal'* ]] || state=hung
	judge_state "$state" "$1"
}

finish_quietly() {
	finish "$1"
	judge_kills 0
	judge_words
}

finish_with_one_kill() {
	finish OOM
	judge_kills 1
	judge_words "cgroup2x: [^:]* was killed on node1: step $job.$step reached its memory limit of 30" oom_kill
}

await() {
	within 60 test -s "$mark.$1"
}

run_clean() {
	start true
	finish_quietly 0
}

run_failing() {
	start 'exit 3'
	finish_quietly 3
}

run_two_tasks() {
	start -n2 true
	finish_quietly 0
}

run_full_cache() {
	start 'exec dd if=/dev/zero of=$0.data bs=64k count=700 status=none'
	finish_quietly 0
}

run_kills_its_child() {
	start 'sleep 600 & kill -KILL $!; wait'
	finish_quietly 0
}

run_oom() {
	start 'exec hog 100'
	finish_with_one_kill
}

run_oom_of_child() {
	start 'hog 100; true'
	finish_with_one_kill
}

run_oom_after_exit() {
	start -n2 '[ $SLURM_PROCID = 0 ] || { hog -b 1000 100; true; }'
	finish_with_one_kill
}

# Slurm's own option, so that stock can do it too.
run_kill_step() {
	start --oom-kill-step=1 'hog 100; : >$0.success'
	finish OOM
	[[ ! -e $mark.success ]] || fault state 'it went on after the kill'
	judge_kills 1 3
	judge_words 'The whole step is ended' oom_kill
}

# With two rounds allowed, the fifth attempt brings a hold.
run_storm() {
	start 'for try in 1 2 3 4 5 6; do hog 100; done; : >$0.success'
	finish OOM
	[[ -e $mark.success ]] || fault state 'the storm did not run to its end'
	judge_kills 6
	judge_words 'was killed on node1' oom_kill
	allow_record storm
}

# The kernel's count. A lane's job runs one step at a time.
kills_in_job() {
	sed -n 's/^oom_kill //p' "$CGROUP"/system.slice/*slurmstepd.scope/"job_$job"/memory.events
}

# The last hold is longer than the healthy work's timeout. That work forks, and if
# it does so while a hog is half gone, the kernel can kill a second process. It
# does that without Slurm too. So both loops must finish, unless the kernel has
# counted more kills than the loop has seen.
run_storm_beside_work() {
	local before kills
	before=$(kills_in_job)
	start ': >$0.hogs
		until [ -e $0.over ]; do timeout 6 sleep 0.5; [ $? != 124 ] || : >$0.lost; done &
		(for try in 1 2 3 4 5 6 7 8; do hog 100; echo >>$0.hogs; done)
		: >$0.over; wait $! && : >$0.success'
	finish OOM
	kills=$(($(kills_in_job) - before))
	((kills > $(wc -l <"$mark.hogs"))) || [[ $kills == 8 && -e $mark.success ]] ||
		fault state 'the storm or the work beside it did not run to its end'
	[[ $output != *'has been ended'* ]] || fault state 'the storm was ended, not slowed'
	[[ ! -e $mark.lost ]] || fault state 'healthy work ran into its timeout'
	judge_kills $kills
	judge_words 'was killed on node1' oom_kill
	allow_record storm
}

# Under escalate, the fifth round ends it.
run_storm_ended() {
	CGROUP2X_OOM_STORM_ACTION=escalate start 'trap ": >$0.trapped; exit 0" TERM
		for try in $(seq 20); do hog 100; done; : >$0.success'
	finish OOM
	[[ ! -e $mark.success && -e $mark.trapped ]] || fault state 'it was not ended by SIGTERM'
	judge_kills 5 20
	judge_words 'repeated OOM kills.* It has been ended' oom_kill storm
}

run_talkative() {
	start 'dd if=/dev/zero of=$0.data bs=64k count=700 status=none; seq 20000 >&2; echo last'
	finish 0
	[[ $output == *last* && $output == *20000* ]] || fault state 'its output was cut short'
	output=$(grep -v '^[0-9]*$' "$mark.out")
	judge_kills 0
	judge_words
}

run_leftovers() {
	start "exec spawn -n left $((1 + RANDOM % 20))"
	finish_quietly 0
}

run_slippery() {
	start 'exec </dev/null >/dev/null 2>&1; slippery headless $0.up &
		until [ -e $0.up ]; do sleep 0.1; done; slippery hop'
	finish_quietly 0
}

# The driver stands in for a site that delegates cgroups to its jobs.
run_own_cgroup() {
	local dir
	start 'setsid hog -n left -a 600000 0 </dev/null >/dev/null 2>&1 &
		echo $! >$0.pid; until [ -e $0.go ]; do sleep 0.3; done'
	await pid
	dir=$(cgroup_of "$(<"$mark.pid")")/own
	mkdir "$dir" && cat "$mark.pid" >"$dir/cgroup.procs" && touch "$mark.go"
	finish_quietly 0
}

run_sigkill() {
	start 'echo $$ >$0.pid; exec sleep 600'
	await pid && kill -KILL "$(<"$mark.pid")"
	finish 137
	judge_kills 0
	judge_words 'No memory limit caused that' sigkill
}

run_cancelled() {
	start 'spawn -n left 2; echo >$0.up; exec sleep 600'
	await up
	scancel "$job.$step"
	finish_quietly 137
}

run_signalled() {
	start 'exec slippery catch "my task" $0.signals'
	within 60 test -e "$mark.signals"
	scancel -s USR1 "$job.$step"
	within 5 test -s "$mark.signals" 2>/dev/null || fault state 'the signal never came'
	scancel "$job.$step"
	finish_quietly 137
}

is_frozen() {
	grep -q 'frozen 1' "$CGROUP"/system.slice/*slurmstepd.scope/"job_$job/step_$step/user/cgroup.events"
}

run_suspended() {
	start 'spawn -n left 1; echo >$0.up; until [ -e $0.go ]; do sleep 0.3; done'
	await up
	scontrol suspend "$job"
	within 20 is_frozen || fault state 'it was never frozen'
	scontrol resume "$job"
	touch "$mark.go"
	finish_quietly 0
}
