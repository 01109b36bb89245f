# shellcheck shell=bash
# The benchmark's parts with many jobs on the node.

CROWDED=('PartitionName=lab Nodes=ALL Default=YES OverSubscribe=FORCE:200'
	UnkillableStepTimeout=60)

# cpu_us THREAD_DIRECTORY...
cpu_us() {
	awk '{ n += $1 } END { printf "%d\n", n / 1000 }' "${@/%//schedstat}"
}

time_sleeping_slurmd() {
	local threads wakeups cpu
	mapfile -t threads < <(printf '%s\n' "/proc/$(slurmd_pid)"/task/* && janitors)
	wakeups=$(switches "${threads[@]/%//status}") cpu=$(cpu_us "${threads[@]}")
	sleep 5
	sample "asleep-$1-wakeups" "$pair" $(($(switches "${threads[@]/%//status}") - wakeups))
	sample "asleep-$1-cpu" "$pair" $(($(cpu_us "${threads[@]}") - cpu))
}

# In microseconds, with the threads that have ended.
janitor_cpu_us() {
	local janitor
	janitor=$(janitors) || true
	stopwatch cpu ${janitor:+"${janitor#/proc/}"}
}

time_short_steps() {
	local slurmd janitor i
	for _ in 1 2; do
		slurmd=$(stopwatch cpu "$(slurmd_pid)") janitor=$(janitor_cpu_us)
		for ((i = 0; i < 8; i++)); do
			as_alice srun --jobid="$1" -n1 true
		done
		# What the janitor has put off counts too.
		sleep 2.5
		slurmd=$(($(stopwatch cpu "$(slurmd_pid)") - slurmd))
		janitor=$(($(janitor_cpu_us) - janitor))
		sample "short-$2-slurmd" "$pair" $(((slurmd + janitor) / 8))
		[[ $pair == stock ]] || sample "short-$2-janitor" "$pair" $((janitor / 8))
	done
}

# Of 100 jobs, 5 are stuck and 20 have processes that SIGTERM does not reach.
crowd_script() {
	case $(($1 % 20)) in
	19) echo 'sleep infinity & exec touch /scratch/x' ;;
	2 | 7 | 12 | 17) echo 'spawn 3; exec sleep infinity' ;;
	*) echo 'exec sleep infinity' ;;
	esac
}

# Builtins only, so as to take little from what is measured.
has_steps_at_most() {
	local sockets=("$SPOOL"/node1_*)
	((${#sockets[@]} <= $1))
}

cancel_crowd() {
	local start drains
	drains=$(count_drains || true) start=$(now_us)
	scancel -u alice
	within 200 has_steps_at_most 5
	sample full-ended "$pair" $(($(now_us) - start))
	within 200 drains_are_more_than "$drains"
	sample full-drained "$pair" $(($(now_us) - start))
	thaw
	within 200 queue_is_empty
	within 10 no_job_cgroups 2>/dev/null || true
	sample full-processes "$pair" "$(pgrep -c -u alice -r D,R,S || true)"
	sample full-cgroups "$pair" "$(job_cgroups | wc -l)"
	remove_job_cgroups
	scontrol update NodeName=node1 State=RESUME
	within 30 node_is_up
}

part_janitor() {
	local running first
	end_job
	job=''
	for pair in "${PAIRS[@]}"; do
		cluster pair="$pair" "${CROWDED[@]}" KillWait=5
		# The new janitor still has to search for what the last part's jobs left.
		sleep 6
		freeze
		running=0 first=''
		for count in 0 10 100; do
			for (( ; running < count; running++)); do
				job=$(submit --mem=20M "$(crowd_script $running)")
				first=${first:-$job}
			done
			within 200 has_processes sleep "$count"
			sleep 3
			time_sleeping_slurmd "$count"
			((count == 0)) || time_short_steps "$first" "$count"
		done
		cancel_crowd
	done
}

# Slurm's own drains are updates too, so ours are counted by their records.
janitor_calls() {
	echo $(($(controller_calls 'JOB_INFO_SINGLE|NODE_INFO_SINGLE') +
		$(grep -cE '"event":"(drain|resume)"' "$EVENTS" || true)))
}

# sinfo would add to the calls that are counted, so it is not run meanwhile.
count_calls_when_stuck() {
	local before
	freeze
	launch "$1" touch /scratch/x
	before=$(janitor_calls)
	scancel -u alice
	sleep 600
	sample "calls-stuck-$1" cgroup2x $(($(janitor_calls) - before))
	[[ $(node_reason) == 'Kill task failed: step '* ]]
	thaw
	within 200 no_job_cgroups
	within 200 queue_is_empty
	scontrol update NodeName=node1 State=RESUME
	within 30 node_is_up
}

part_calls() {
	local before stepds
	end_job
	job=''
	cluster pair=cgroup2x "${CROWDED[@]}" KillWait=30
	(umask 077 && touch "$EVENTS")
	before=$(janitor_calls)
	launch 20 sleep infinity
	mapfile -t stepds < <(pgrep -f '^slurmstepd: \[')
	kill -STOP "${stepds[@]:0:10}"
	kill -KILL "${stepds[@]:10:5}"
	sleep 30
	sample calls-running cgroup2x $(($(janitor_calls) - before))
	kill -CONT "${stepds[@]:0:10}"
	scancel -u alice
	within 100 no_job_cgroups
	count_calls_when_stuck 100
	count_calls_when_stuck 1
}

# 256 steps are stuck at once, beside 5,000 mounts. Times count from the cancel.
part_outage() {
	local start drains
	end_job
	job=''
	for pair in "${PAIRS[@]}"; do
		large_node pair="$pair" KillWait=30 UnkillableStepTimeout=60 2x:AutoResume=yes
		rm -f "$EVENTS"
		begin_outage 256
		drains=$(count_drains || true) start=$(now_us)
		scancel -u alice
		within 300 drains_are_more_than "$drains"
		sample outage-drained "$pair" $(($(now_us) - start))
		if [[ $pair == cgroup2x ]]; then
			within 300 grep -qs '"event":"drain"' "$EVENTS"
			sample outage-explained "$pair" $(($(now_us) - start))
		fi
		# Until Slurm's timer has fired for the last of them.
		sleep 40
		start=$(now_us)
		end_outage
		if [[ $pair == cgroup2x ]]; then
			within 300 not node_is_drained
			sample outage-resumed "$pair" $(($(now_us) - start))
		fi
		within 300 queue_is_empty
		within 30 no_job_cgroups 2>/dev/null || remove_job_cgroups
		[[ $pair == cgroup2x ]] || scontrol update NodeName=node1 State=RESUME
		# So many steps that end at once can keep slurmd from answering for a while.
		within 300 node_is_up
	done
}
