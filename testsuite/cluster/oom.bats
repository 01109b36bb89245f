#!/usr/bin/env bats
# Every OOM kill is counted once, told at once, and blamed on the right limit.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

tidy_up() {
	[[ -z ${ceiling:-} ]] || echo "$unlimited" >"$ceiling"
	rm -f /dev/shm/fill
}

# bats test_tags=core,v1
@test "a kill after the first task has exited is reported, of a child or of a task" {
	cluster
	for victim in 'hog 100; true' 'exec hog 100'; do
		run -1 srun -n2 --mem=40M sh -c "[ \$SLURM_PROCID = 0 ] && exit; sleep 1; $victim"
		job=$(last_job)
		equal "$(count "$output" "$(oom_line 1 "$job.0")")" 1
		equal "$(count "$output" cgroup2x:)" 1
		within 15 job_is "$job" OUT_OF_MEMORY
	done
}

# bats test_tags=core,v1
@test "a full page cache is no OOM, and the extern step reports none" {
	cluster PrologFlags=Contain
	run -0 srun --mem=40M churn write 200 2 /work/file
	equal "$output" ''
	within 10 all_is_clean
	not logged 'oom.kill event|was killed'
	equal "$(events .event)" ''
}

# bats test_tags=v1
@test "a kill is told within a second, with its facts, in batch, srun and --pty steps" {
	cluster
	script='head -c 20M /dev/zero >/dev/shm/fill; hog -n "my prog" 100 & echo victim $!; wait
		sleep 1; echo second >&2; rm /dev/shm/fill'
	job=$(submit --mem=60M "$script")
	within 15 job_is_over "$job"
	srun --mem=60M sh -c "$script" >srun.out 2>&1 || true
	echo "$script" >pty.sh
	as_alice script -qec 'srun --pty --mem=60M sh /work/pty.sh' /dev/null >pty.out || true
	for text in "$(out "$job")" "$(<srun.out)" "$(<pty.out)"; do
		pid=$(grep -oP 'victim \K[0-9]+' <<<"$text")
		matches "$text" "cgroup2x: my prog \(pid $pid, 3[0-9]\.. MiB(, task 0)?\) was killed on node1: (step|job) [0-9a-z.]+ reached its memory limit of 60.0 MiB. 20.0 MiB of that was shared memory, or files in /dev/shm.*--mem.*second"
		equal "$(count "$text" cgroup2x:)" 1
		equal "$(events "select(.pid == $pid) | [.event, .command, .node, .user, .kills, .job_limit_bytes, .shmem_bytes] | @csv")" \
			'"oom_kill","my prog","node1","alice",1,62914560,20971520'
	done
}

# bats test_tags=v1
@test "a step's own limit is blamed, and its kill is not reported against its job's other steps" {
	cluster
	job=$(submit -n2 --mem=300M 'srun -n1 --exact --mem=50M sleep 3 2>/work/calm.out &
		srun -n1 --exact --mem=40M hog 100; wait $!')
	within 20 job_is "$job" COMPLETED
	said "$job" "hog .* step $job.[01] reached its memory limit of 40.0 MiB"
	equal "$(count "$(out "$job")" Detected)" 1
	equal "$(<calm.out)" ''
	equal "$(events '[.limit, .kills] | @csv')" '"step",1'
}

# bats test_tags=v1
@test "a job's limit that another step has filled is blamed as such, and makes no storm" {
	cluster 2x:OomStormRounds=1 2x:OomStormAction=kill
	job=$(submit --mem=200M 'spawn -m 20 7 >/dev/null
		srun sh -c "hog 150; hog 150; hog 150; echo survived"; true')
	within 20 job_is "$job" COMPLETED
	said "$job" "hog .* job $job reached its memory limit of 200.0 MiB, and its other steps hold 14[0-9]\.. MiB"
	said "$job" survived
	equal "$(events '[.step, .limit] | @csv' | uniq -c | xargs)" '3 0,sibling'
}

# bats test_tags=v1
@test "a limit above the job is blamed, and the job is not told to ask for more" {
	cluster
	if [[ $HIERARCHY == v2 ]]; then
		ceiling=$(echo "$CGROUP"/system.slice/*slurmstepd.scope/memory.max) unlimited=max
	else
		ceiling=$(echo "$CGROUP"/memory/slurm*/memory.limit_in_bytes) unlimited=-1
	fi
	echo $((250 << 20)) >"$ceiling"
	run -1 srun --mem=1000M hog 600
	matches "$output" 'hog .* a memory limit above the job was reached.* The job was within its request'
	lacks "$output" '--mem'
	equal "$(events .limit)" above
}

# bats test_tags=v1,long
@test "the node running out is blamed, and the job is not told to ask for more" {
	cluster
	choom -n -1000 -- hog -a 60000 -r /work/held 1500 3>&- &
	within 40 test -e held
	run -1 srun --mem=2000M hog 1500
	kill $!
	matches "$output" 'hog .* the node ran out of memory.* The job was within its request'
	lacks "$output" '--mem'
	equal "$(events .limit)" node
}

@test "a limit on a cgroup of the job's own making is not taken for the step's" {
	cluster
	run -1 srun_as_root --mem=300M sh -c 'echo 30M >/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/memory.max; hog 100'
	matches "$output" 'a cgroup that the job made itself reached its memory limit'
}

# bats test_tags=v1,long
@test "two jobs that run out at the same moment each get their own kills" {
	cluster 2x:OomStormRounds=0
	gate='touch /work/up$SLURM_JOB_ID; until [ -e /work/go ]; do sleep 0.05; done'
	first=$(submit --mem=40M "$gate; for i in 1 2 3 4 5 6 7; do hog -n first 100; done")
	second=$(submit --mem=50M "$gate; for i in 1 2 3 4 5 6 7 8; do hog -n second 100; done")
	within 10 test -e "up$first" -a -e "up$second"
	touch go
	within 20 queue_is_empty
	said "$first" "$(oom_line 7 "$first.batch")"
	said "$second" "$(oom_line 8 "$second.batch")"
	lacks "$(out "$first")" 'second|50.0 MiB|cannot tell'
	lacks "$(out "$second")" 'first|limit of 40.0 MiB|cannot tell'
	said "$first" 'first \(pid'
	said "$second" 'second \(pid'
}

# bats test_tags=core
@test "under kill-step a script does not go on to write its success marker" {
	cluster
	job=$(CGROUP2X_OOM_POLICY=kill-step submit --mem=40M 'hog 200 | wc -c >/work/result; echo $? >/work/status')
	within 10 job_is "$job" OUT_OF_MEMORY
	[[ ! -e status ]]
	said "$job" 'hog .* was killed .* The whole step is ended \(OomPolicy=kill-step\)'
	equal "$(count "$(out "$job")" cgroup2x:)" 1
	said "$job" "$(oom_line "$(events .kills | awk '{ n += $1 } END { print n }')" "$job.batch")"
}

# bats test_tags=v1
@test "under kill-step a rank that waits for the victim is ended too" {
	cluster 2x:OomPolicy=kill-step
	SRUN_LIMIT=20 run -1 srun -n2 --mem=40M sh -c '[ $SLURM_PROCID = 0 ] && exec sleep 600; hog 100; sleep 600'
	within 15 job_is "$(last_job)" OUT_OF_MEMORY
	lacks "$output" 'died of SIGKILL'
}

@test "Enforce=no lifts kill-step, but not Slurm's own --oom-kill-step" {
	cluster 2x:OomPolicy=kill-step 2x:Enforce=no
	run -1 srun --mem=40M sh -c 'hog 100; echo survived'
	matches "$output" 'would have ended the step, but Enforce=no'
	matches "$output" survived
	run -1 srun --oom-kill-step=1 --mem=40M sh -c 'hog 100; echo survived'
	matches "$output" 'The whole step is ended \(OOMKillStep\)'
	lacks "$output" survived
}

@test "under kill-step one process is killed for its memory, and the rest with it" {
	cluster 2x:OomPolicy=kill-step
	run -1 srun --mem=40M sh -c 'for i in 1 2 3 4 5 6 7 8; do sleep 60 & done; hog 100'
	within 10 all_is_clean
	matches "$(cgroup2x why "$(last_job)")" 'In all, 1 process was killed for lack of memory, and the rest of the step with it'
	equal "$(cgroup2x report --json | jq .oom_kills)" 1
}

# bats test_tags=v1
@test "a trial marks the kill that stock would have missed, and report gives the verdict" {
	cluster 2x:Enforce=no
	run -1 srun --mem=40M hog 100
	lacks "$output" Enforce
	lacks "$(cgroup2x report)" verdict
	run -0 srun -n2 --mem=40M sh -c '[ $SLURM_PROCID = 0 ] || { sleep 2; hog 100; }; true'
	matches "$output" 'The step would have failed as OUT_OF_MEMORY, but Enforce=no'
	within 5 has_event '.action == "would_fail"'
	matches "$(cgroup2x report)" $'^The verdict on the trial[^\n]*\n  1 job would have had a step fail [^\n]*: alice \\(1\\)'
}

# bats test_tags=long
@test "on a terminal the line for a kill does not follow the prompt" {
	cluster
	run as_alice timeout 60 script -qec "srun --pty --mem=40M sh -c 'printf prompt; hog 100; sleep 2'" /dev/null </dev/null
	matches "$output" $'prompt(Killed)?\r*\n(\r*\n)?cgroup2x: hog'
}

monitor_of() {
	dirname "$(grep -lx cg2x-monitor "/proc/$(stepd_of "$1")"/task/*/comm)"
}

sleeps_of() {
	awk '/^voluntary_ctxt_switches/ { print $2 }' "$1/status"
}

# On v2 nothing need tell of a removal.
has_woken() {
	[[ $HIERARCHY == v2 ]] || (($(sleeps_of "$1") > $2))
}

# bats test_tags=v1
@test "the monitor is one thread, which sleeps while the job is within its memory" {
	cluster
	job=$(submit 'touch /work/up; until [ -e /work/go ]; do sleep 0.1; done
		for i in $(seq 10); do hog 20; done; touch /work/down; sleep 600')
	within 10 test -e up
	monitor=$(monitor_of "$job.batch")
	within 10 polls "$monitor"
	before=$(grep ctxt_switches "$monitor/status")
	touch go
	within 30 test -e down
	polls "$monitor"
	equal "$(grep ctxt_switches "$monitor/status")" "$before"
	equal "$(cat "$monitor"/../*/comm | grep -c cg2x)" 1
	matches "$(<"$monitor/status")" 'SigBlk:.fffffffe7ffbfeff'
}

# bats test_tags=v1
@test "removing the cgroup under the monitor is no OOM, and does not make it spin" {
	cluster
	mkfifo -m 666 gate
	job=$(submit 'exec cat /work/gate')
	within 10 alice_runs cat
	pid=$(pgrep -u alice -x cat)
	dir=$(cgroup_of "$pid")
	monitor=$(monitor_of "$job.batch")
	if [[ $HIERARCHY == v2 ]]; then
		echo "$pid" >"$dir/../../slurm/cgroup.procs"
	else
		printf '%s\n' "$pid" "$(stepd_of "$job.batch")" | xargs -I{} sh -c "echo {} >$CGROUP/memory/cgroup.procs"
	fi
	before=$(sleeps_of "$monitor")
	within 10 find "${dir%/*}" -depth -type d -delete
	within 10 has_woken "$monitor" "$before"
	within 20 polls "$monitor"
	between 0 $(($(sleeps_of "$monitor") - before)) 20
	between 0 "$(awk '{ print $14 + $15 }' "$monitor/stat")" 20
	timeout 5 sh -c 'echo >gate'
	within 10 job_is "$job" COMPLETED
	lacks "$(out "$job")" 'oom|killed'
}

@test "a storm is ended even while the job's stderr hangs" {
	cluster 2x:OomStormAction=kill
	job=$(submit --mem=40M -o /scratch/out 'exec >/dev/null 2>&1; touch /work/up
		until [ -e /work/go ]; do sleep 0.1; done; until hog 100; do :; done')
	within 10 test -e up
	freeze
	touch go
	within 10 has_event '.event == "storm" and .action == "ended"'
	within 15 alice_has_no_processes
	thaw
	within 10 job_is "$job" OUT_OF_MEMORY
}

# bats test_tags=v1
@test "with Enforce=no a kill that stock would miss is told, and the job ends as under stock" {
	cluster 2x:Enforce=no
	run -0 srun -n2 --mem=40M sh -c '[ $SLURM_PROCID = 0 ] && exit; sleep 2; hog 100; true'
	matches "$output" 'hog .* was killed'
	lacks "$output" Detected
	within 15 job_is "$(last_job)" COMPLETED
	equal "$(events .kills)" 1
	run -1 srun --mem=40M sh -c 'hog 100; true'
	matches "$output" "$(oom_line 1 "$(last_job).0")"
}
