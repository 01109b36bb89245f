# shellcheck shell=bash
# shellcheck disable=SC2154 # the driver sets step
# The benchmark's parts on what one clean step costs.

TRACE=/sys/kernel/tracing/instances/bench

clean_steps() {
	local i
	for ((i = 0; i < $1; i++)); do
		as_alice "${step[@]}" true
	done
}

# In microseconds, with the kernel's own threads.
node_cpu_us() {
	local idle
	read -r _ idle </proc/uptime
	echo $((2 * 1000 * $(now_ms) - 10#${idle/./} * 10000))
}

part_cost() {
	local before
	for _ in 1 2 3; do
		for pair in "${PAIRS[@]}"; do
			use "$pair"
			clean_steps 2
			before=$(node_cpu_us)
			clean_steps 12
			sample step-node-cpu "$pair" $((($(node_cpu_us) - before) / 12))
		done
	done
}

# trace_steps COUNT: all that slurmd, the janitor and their children do.
trace_steps() {
	local threads
	mapfile -t threads < <(printf '%s\n' "/proc/$(slurmd_pid)"/task/* && janitors)
	mkdir $TRACE
	echo 16384 >$TRACE/buffer_size_kb
	echo 1 | tee $TRACE/options/{event-fork,record-tgid} >/dev/null
	echo "${threads[@]##*/}" >$TRACE/set_event_pid
	echo raw_syscalls:sys_enter exceptions:page_fault_{user,kernel} >$TRACE/set_event
	clean_steps "$1"
	# What the janitor has put off counts too.
	sleep 2.5
	echo 0 >$TRACE/tracing_on
	cat $TRACE/trace
	rmdir $TRACE
}

# On x86-64, system call 257 is openat.
part_counts() {
	for pair in "${PAIRS[@]}"; do
		use "$pair"
		sleep 3
		trace_steps 4 | awk -v pair="$pair" -v slurmd="$(slurmd_pid)" \
			-v janitor="$(janitors || true)" '
			match($0, /\( *[-0-9]+\) \[/) {
				pid = substr($0, RSTART + 1, RLENGTH - 4) + 0
				who = pid == slurmd ? "slurmd" : \
					"/proc/" pid == janitor ? "janitor" : "slurmstepd"
				n["calls-of-" who] += /sys_enter:/
				n["opens-of-" who] += /sys_enter: NR 257 /
				n["faults-of-" who] += /page_fault_/
			}
			END { for (name in n) printf "sample %s %s %d\n", name, pair, n[name] / 4 }'
	done
}
