# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the jobs do. Each job gets this whole text as its script, so the node
# needs no shared folder. A line "fact NAME VALUE" goes back to the test.

export LC_ALL=C

fact() {
	echo "fact $*"
}

# Sets NOW_MS, and starts no process that a retry loop would count as progress.
read_clock() {
	local up
	read -r up _ </proc/uptime
	NOW_MS=$((10#${up/./} * 10))
}

# lowest_mb FILE: the lowest such limit from this process's cgroup up to its
# job's, or nothing. A limit further up is shared with other jobs.
lowest_mb() {
	local dir=$MEMORY_DIR below=$MEMORY_DIR bytes lowest=''
	while [[ $below == */step_* ]]; do
		bytes=$(cat "$dir/$1" 2>/dev/null)
		# v1 writes a number of 19 digits for no limit.
		if [[ $bytes =~ ^[0-9]{1,18}$ ]] && ((bytes < ${lowest:-bytes + 1})); then
			lowest=$bytes
		fi
		below=$dir dir=${dir%/*}
	done
	[[ -z $lowest ]] || echo $((lowest >> 20))
}

# Sets CGROUP_VERSION, and in MiB: LIMIT, THROTTLE, and SWAP for what the job
# can have beyond LIMIT. Each of the three is empty if there is no such limit.
read_limits() {
	local path root both
	path=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
	if [[ $path ]]; then
		CGROUP_VERSION=1
		read -r root MEMORY_MOUNT < <(awk '/ - cgroup .*[ ,]memory/ { print $4, $5 }' /proc/self/mountinfo)
	else
		CGROUP_VERSION=2
		path=$(sed -n 's/^0:://p' /proc/self/cgroup)
		read -r root MEMORY_MOUNT < <(awk '/ - cgroup2 / { print $4, $5 }' /proc/self/mountinfo)
	fi
	MEMORY_MOUNT=${MEMORY_MOUNT:-/sys/fs/cgroup}
	MEMORY_DIR=$MEMORY_MOUNT${path#"${root%/}"}
	if ((CGROUP_VERSION == 2)); then
		LIMIT=$(lowest_mb memory.max) THROTTLE=$(lowest_mb memory.high) SWAP=$(lowest_mb memory.swap.max)
	else
		LIMIT=$(lowest_mb memory.limit_in_bytes) THROTTLE='' both=$(lowest_mb memory.memsw.limit_in_bytes)
		SWAP=${both:+$((both - LIMIT))}
	fi
	! grep -qE '^SwapTotal: +0 ' /proc/meminfo || SWAP=0
}

# Sets TOO_MUCH to a size that the kernel is sure to kill for, well before the
# node notices. If there is no such size, it says why and ends the job.
find_too_much() {
	read_limits
	if [[ -z $LIMIT ]] || ((LIMIT > 1024)); then
		fact unlimited "${LIMIT:+only a limit of $LIMIT MiB}"
	elif [[ -z $SWAP ]] || ((SWAP > 1024)); then
		fact unsafe "a job above its limit would fill swap, and not be killed. Set ConstrainSwapSpace=yes in cgroup.conf"
	elif [[ $THROTTLE ]] && ((THROTTLE < LIMIT)); then
		fact unsafe "AllowedRAMSpace is above 100, so a job is throttled before it is killed"
	else
		TOO_MUCH=$((LIMIT + SWAP + 64))
		fact limit "$LIMIT"
		return
	fi
	exit 0
}

# dd fills a buffer of that size. With random bytes that takes a moment, as it
# does in a real program. Zeros can take less time than a look at the process.
take_too_much() {
	dd if=/dev/urandom of=/dev/null bs="${TOO_MUCH}M" count=1 iflag=fullblock status=none
}

has_process() {
	grep -qsx "$1" /proc/[0-9]*/comm
}

# job_survey COMMAND
job_survey() {
	local command=$1
	[[ -x $command ]] || command=cgroup2x
	read_limits
	fact command "$(command -v "$command")"
	fact cgroup "$CGROUP_VERSION"
	fact kernel "$(uname -r)"
	fact cgroup2x "$("$command" --version 2>/dev/null)"
	"$command" check --json 2>/dev/null | awk -F'"' '
		$2 == "check" { check = $4 }
		$2 == "result" { result = $4 }
		$2 == "message" { print "fact check_" check, result, $4 }
		$2 == "message" && result == "error" { print "fact error", $4 }
		$2 ~ /^[A-Z]/ { print "fact", $2, $4 }'
	! grep -qsx cg2x-monitor "/proc/$PPID"/task/*/comm || fact monitor yes
	! has_process slurmd || fact sees_slurmd yes
	! has_process cg2x-janitor || fact janitor yes
}

# Ask for every CPU, so that only the cpuset stands in the way.
job_cores() {
	local online
	online=$(</sys/devices/system/cpu/online)
	fact online "$(getconf _NPROCESSORS_ONLN)"
	fact given "$SLURM_CPUS_ON_NODE"
	fact reached "$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT taskset -c "$online" nproc)"
}

# The kernel answers this as it would an open, but no driver is called.
job_devices() {
	local device
	while read -r device; do
		if [[ -r $device ]]; then fact "allowed:$device" yes; else fact "denied:$device" yes; fi
	done < <(find /dev -path /dev/pts -prune -o -path /dev/shm -prune -o \( -type c -o -type b \) -print 2>/dev/null)
}

job_kill() {
	find_too_much
	fact job "$SLURM_JOB_ID"
	take_too_much
	fact status $?
}

# job_record COMMAND JOB
job_record() {
	fact kills "$("$1" why --json "$2" | sed -n 's/^  "oom_kills": \([0-9]*\),/\1/p')"
}

# job_retries ATTEMPTS: stops early once an attempt takes 2 s longer than the fastest.
job_retries() {
	local attempt start_ms took_ms fastest_ms=''
	find_too_much
	for ((attempt = 1; attempt <= $1; attempt++)); do
		read_clock
		start_ms=$NOW_MS
		take_too_much 2>/dev/null
		read_clock
		took_ms=$((NOW_MS - start_ms))
		((${fastest_ms:=$took_ms} <= took_ms)) || fastest_ms=$took_ms
		((took_ms < fastest_ms + 2000)) || break
	done
	fact attempts $((attempt > $1 ? $1 : attempt))
	fact fastest_ms "$fastest_ms"
	fact last_ms "$took_ms"
}

# A second step leaves a process behind, and this one looks for it.
job_detached() {
	local pid up
	# shellcheck disable=SC2016 # for that step's shell
	read -r pid up _ <<<"$(srun --overlap -N1 -n1 --cpu-bind=none bash -c \
		'setsid sleep 60 </dev/null >/dev/null 2>&1 & sleep 0.5; echo "$! $(</proc/uptime)"' | grep -E '^[0-9]+ [0-9]+\.')"
	[[ $up ]] || return
	read_clock
	fact took_ms $((NOW_MS - 10#${up/./} * 10))
	! grep -qsE '^State:\s+[^ZX]' "/proc/$pid/status" || fact alive "$pid"
}
