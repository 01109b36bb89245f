#!/usr/bin/env bats
# Steps that span two guests. node2 is configless unless a test says otherwise.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell
# shellcheck disable=SC2030,SC2031 # a helper runs in the shell of its test

load common
load ../lab/guest/accounting

CENTRAL=(SlurmctldParameters=enable_configless)

tidy_up() {
	accounting_stop
}

on_node2() {
	local link
	exec {link}<>/dev/tcp/node2/7000 || return
	echo ". /lab/testsuite/cluster/common.bash; $1" >&"$link"
	cat <&"$link"
	exec {link}>&-
}

# two_nodes HOW SETTING...: HOW is "configless", or the pair in node2's files.
two_nodes() {
	cluster "${CENTRAL[@]}" "${@:2}"
	within 60 on_node2 true 2>/dev/null
	on_node2 "slurmd_stop; configure ${CENTRAL[*]} ${*:2} pair=${1/configless/$LAB_PAIR}; : >$SLURMD_LOG"
	if [[ $1 == configless ]]; then
		on_node2 'rm /etc/slurm/*.conf; start_unit slurmd env -u SLURM_CONF $LAB_PREFIX/sbin/slurmd -D --conf-server node1'
	else
		on_node2 'start_unit slurmd $LAB_PREFIX/sbin/slurmd -D'
	fi
	within 30 node2_has_registered
	NODE=node2 within 30 node_is_up
}

node2_has_registered() {
	[[ $(on_node2 log) == *'slurmd started'* ]]
}

@test "kill-step, set centrally for a configless node, ends the step on both nodes" {
	two_nodes configless LaunchParameters=cgroup2x.OomPolicy=kill-step
	SRUN_LIMIT=30 run -1 srun -N2 --mem=40M sh -c \
		'[ $SLURMD_NODENAME = node1 ] && exec sleep 600; sleep 1; hog 100; echo survived'
	matches "$output" 'was killed on node2.*The whole step is ended'
	lacks "$output" 'survived|died of SIGKILL'
	within 10 job_is "$(last_job)" OUT_OF_MEMORY
	within 15 all_is_clean
	equal "$(on_node2 'within 15 no_job_cgroups; pgrep -u alice')" ''
}

@test "a storm on one node ends the step on both, although only that one has switched" {
	two_nodes stock 2x:OomStormRounds=2 2x:OomStormAction=escalate
	run -1 srun -w node2 --mem=40M hog 100
	lacks "$output" cgroup2x
	SRUN_LIMIT=40 run ! srun -N2 --mem=40M sh -c \
		'[ $SLURMD_NODENAME = node1 ] && until hog 100; do :; done
		trap "sleep 1; echo saved on $SLURMD_NODENAME" TERM; while :; do sleep 0.2; done'
	matches "$output" 'saved on node2'
	matches "$output" 'on node1: at least 5 within 300 s. It has been ended'
	within 10 job_is "$(last_job)" OUT_OF_MEMORY
	equal "$(on_node2 'within 15 no_job_cgroups; pgrep -u alice')" ''
}

@test "MPI ranks on two nodes run on while one of them has a retry loop beside it" {
	two_nodes configless LaunchParameters=cgroup2x.OomStormRounds=2
	script='import subprocess, time
from mpi4py import MPI
world, longest, running = MPI.COMM_WORLD, 0, True
world.Barrier()
if world.rank == 0:
    loop = subprocess.Popen("for i in $(seq 8); do choom -n 1000 hog 400; done", shell=True)
while running:
    began = time.monotonic()
    time.sleep(0.3)
    running = world.bcast(world.rank == 0 and loop.poll() is None)
    longest = max(longest, time.monotonic() - began)
print(f"rank {world.rank} of {world.size} stalled {int(longest)} s")'
	SRUN_LIMIT=150 run -1 srun -N2 --mpi=pmix --mem=150M python3 -c "$script"
	matches "$output" 'hog fails each time'
	equal "$(count "$output" '^rank [01] of 2 stalled [012] s')" 2
}

@test "nodes that fail together write one comment, and sacct has a kill on the second node" {
	configure
	accounting_start
	two_nodes configless "${ACCOUNTING[@]}" LaunchParameters=cgroup2x.JobComment=yes
	before=$(controller_calls UPDATE_JOB)
	run -1 srun -N2 --mem=40M sh -c '[ $SLURMD_NODENAME = node1 ] || sleep 1; hog 100'
	equal "$(($(controller_calls UPDATE_JOB) - before))" 1
	run -1 srun -N2 -K --mem=40M sh -c '[ $SLURMD_NODENAME = node1 ] && exec sleep 600; exec hog 100'
	job=$(last_job)
	within 30 has_accounted_comment "$job"
	matches "$(accounted_comment "$job")" "step $job.0 on node2: hog \(.*, task 1\) was killed"
}

# The task on node1 passes the threshold, and that on node2 takes $1 MiB once it has been signalled.
signal_both_nodes() {
	CGROUP2X_MEMORY_SIGNAL=USR1@60 run -0 srun -N2 --mem=100M bash -c '
		n=0; trap "n=\$((n + 1))" USR1
		if ((SLURM_NODEID)); then until ((n)); do sleep 0.1; done; else sleep 1; set 70; fi
		hog -a 4000 $1 & until wait; do :; done; echo "$SLURMD_NODENAME had $n"' - "$1"
	matches "$output" 'node1 had 1'
	matches "$output" 'node2 had 1'
}

@test "the memory signal reaches a node that has the stock pair" {
	two_nodes stock
	SRUN_LIMIT=30 signal_both_nodes 1
}

@test "the memory signal reaches every node once, whichever nodes pass the threshold" {
	two_nodes configless
	signal_both_nodes 1
	signal_both_nodes 70
	job=$(CGROUP2X_MEMORY_SIGNAL=B:USR1@60 submit -N2 --mem=100M \
		'trap "echo the shell is warned" USR1; srun -N1 -w node2 hog -a 3000 70 & until wait; do :; done
		hog -a 2000 70 & until wait; do :; done')
	within 40 job_is "$job" COMPLETED
	equal "$(count "$(out "$job")" 'shell is warned')" 1
	said "$job" 'on node2 that cannot be reclaimed'
}

@test "a component of a heterogeneous job goes by its own id, which its extern step knows" {
	two_nodes configless PrologFlags=Contain SchedulerParameters=bf_interval=1,batch_sched_delay=0
	job=$(submit -w node2 --mem=50M : -w node1 --mem=40M 'srun --het-group=1 hog 200; hog 200')
	within 60 all_is_clean
	run -0 cgroup2x why "$job+1"
	matches "$output" "$job\+1.0 .*limit of 40.0 MiB. Ask for more, such as --mem=80M\."
	equal "$(events '[.job, .het_job, .het_offset] | @csv')" "$((job + 1)),$job,1"
	matches "$(on_node2 "cgroup2x why $job+0 $EVENTS")" "$job\+0.batch .*job $job\+0 reached"
}

@test "B: reaches the batch shell of a heterogeneous job from its second component" {
	two_nodes configless SchedulerParameters=bf_interval=1,batch_sched_delay=0
	job=$(CGROUP2X_MEMORY_SIGNAL=B:USR1@60 submit -w node2 --mem=100M : -w node1 --mem=100M \
		'trap "echo the shell is warned" USR1; srun --het-group=1 hog -a 5000 70 & until wait; do :; done')
	within 60 all_is_clean
	equal "$(count "$(on_node2 "out $job")" 'shell is warned')" 1
	equal "$(events '[.event, .job, .het_job] | @csv')" "\"memory_signal\",$((job + 1)),"
}

@test "B: reaches one task of an array, although its raw id is the array's" {
	two_nodes configless
	job=$(CGROUP2X_MEMORY_SIGNAL=B:USR1@60 submit -N2 --array=0-1 --mem=100M \
		'trap "echo the shell is warned" USR1; touch /work/up$SLURM_ARRAY_TASK_ID
		if [ $SLURM_JOB_ID = $SLURM_ARRAY_JOB_ID ]; then
			until [ -e /work/up0 ]; do sleep 0.2; done
			srun -N1 -w node2 hog -a 4000 70; touch /work/go
		else until [ -e /work/go ]; do sleep 0.2; done; fi')
	within 60 all_is_clean
	said "$job" 'shell is warned'
	lacks "$(out $((job + 1)))" 'shell is warned'
}

both_run_ours() {
	[[ $(cgroup2x check -v) =~ ok\ +running && $(on_node2 'cgroup2x check -v') =~ ok\ +running ]]
}

@test "the steps for switching work on a live cluster, and leave the controller nothing to log" {
	two_nodes stock pair=stock DebugFlags=
	job=$(submit -N2 --mem=40M 'srun sh -c "sleep 15"; srun -N2 hog 100')
	within 20 job_is "$job" RUNNING
	switch="sed -i 's,/cgroup\\b,&2x,' $SLURM_CONF"
	eval "$switch"
	on_node2 "$switch"
	matches "$(cgroup2x check)" 'warning +running'
	: >"$SLURMCTLD_LOG"
	scontrol reconfigure
	within 40 both_run_ours
	within 60 job_is_over "$job"
	said "$job" 'cgroup2x: hog .* was killed on node2'
	: >"$SLURMCTLD_LOG"
	on_node2 'slurmd_stop; start_unit slurmd $LAB_PREFIX/sbin/slurmd -D'
	NODE=node2 within 30 node_is_up
	srun -N2 true
	lacks "$(<"$SLURMCTLD_LOG")" 'different slurm.conf'
	cluster_spoil
}

drains_of() {
	cgroup2x drains --json "$@" | jq -r '.incidents[] | "\(.nodes) \(.cause) \(.open_count)"'
}

gathers() {
	[[ $(drains_of /var/log/cgroup2x-cluster.log) == "$1" ]]
}

@test "the runbook's recipes gather two nodes' drains, with rsyslog and with clush" {
	recipe() {
		sed -n "/^# $1/,/^\`\`\`/p" /lab/doc/runbook.md | sed '$d; s/loghost/node1/'
	}
	install -m 755 /lab/etc/cgroup2x-syslog /usr/local/sbin/
	within 60 on_node2 true 2>/dev/null
	on_node2 "install -m 755 /lab/etc/cgroup2x-syslog /usr/local/sbin/; : >$EVENTS"
	two_nodes cgroup2x 2x:EventProgram=/usr/local/sbin/cgroup2x-syslog
	recipe 'On the log server' >/etc/rsyslog.d/cgroup2x.conf
	on_node2 "base64 -d <<<$(recipe 'On each node' | base64 -w0) >/etc/rsyslog.d/cgroup2x.conf"
	start='systemctl start rsyslog'
	eval "$start"
	on_node2 "$start; freeze"
	freeze
	job=$(submit -N2 --no-requeue 'srun spawn -f /scratch/x 1')
	within 90 gathers 'node[1-2] frozen_fs 2'
	on_node2 thaw
	within 60 gathers 'node[1-2] frozen_fs 1'

	ssh-keygen -q -t ed25519 -N '' -f key
	serve="mkdir -p /root/.ssh /run/sshd; echo '$(<key.pub)' >/root/.ssh/authorized_keys; start_unit sshd /usr/sbin/sshd -D -o UsePAM=no"
	eval "$serve"
	on_node2 "$serve"
	within 20 ssh -i key -oStrictHostKeyChecking=no node2 true
	clush -o '-i key -oStrictHostKeyChecking=no -oLogLevel=error' -w 'node[1-2]' "cat $EVENTS" >gathered
	equal "$(drains_of gathered)" 'node[1-2] frozen_fs 1'
	thaw
	within 30 all_is_clean
	scontrol update NodeName="$(cgroup2x drains --json gathered | jq -r '.incidents[].nodes')" State=RESUME
	NODE=node2 within 20 node_is_up
}
