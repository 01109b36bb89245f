# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the jobs do on the node. Each job gets this whole text as its script,
# followed by one call, so the node needs no shared folder. A job reports to its
# test by printing lines of the form "fact NAME VALUE".

export LC_ALL=C

fact() {
	echo "fact $*"
}

# Set NOW_MS. This starts no process, because in job_retries the monitor could
# take that for progress by the loop.
read_clock() {
	local up
	read -r up _ </proc/uptime
	NOW_MS=$((10#${up/./} * 10))
}

# lowest_mb FILE: print the lowest limit in the files of this name, in MiB, from
# this process's cgroup up to its job's. Print nothing if there is no limit. A
# limit further up does not count, since it is shared with other jobs.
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

# Set CGROUP_VERSION, and these three in MiB. Each is empty if it has no limit.
# - LIMIT: the hard limit on memory.
# - THROTTLE: memory.high, on cgroup v2.
# - SWAP: the swap that the job can use beyond LIMIT.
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

# Set TOO_MUCH to a size in MiB that is sure to get a process killed at the
# job's limit, and is too small to trouble the node. If there is no such size,
# report why and end the job.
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

# Have dd fill a buffer of TOO_MUCH MiB. Random bytes make that take a moment,
# as it does in a real program. With zeros, dd could be killed before the
# monitor has had a look at it.
take_too_much() {
	dd if=/dev/urandom of=/dev/null bs="${TOO_MUCH}M" count=1 iflag=fullblock status=none
}

has_process() {
	grep -qsx "$1" /proc/[0-9]*/comm
}

# job_survey COMMAND: report the node's versions and daemons, and what "cgroup2x
# check" says there. Each check becomes the fact check_NAME, and each setting a
# fact of its own name. COMMAND is the path of cgroup2x on the calling host.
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

# Count the CPUs that the job can reach. taskset asks for all of them, which
# undoes any affinity, so that only the cpuset stands in the way.
job_cores() {
	local online
	online=$(</sys/devices/system/cpu/online)
	fact online "$(getconf _NPROCESSORS_ONLN)"
	fact given "$SLURM_CPUS_ON_NODE"
	fact reached "$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT taskset -c "$online" nproc)"
}

# Report which devices the job may read. The kernel answers "test -r" as it
# would an open, but calls no driver.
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

# job_record COMMAND JOB: report how many OOM kills the node has on record for
# JOB.
job_record() {
	fact kills "$("$1" why --json "$2" | sed -n 's/^  "oom_kills": \([0-9]*\),/\1/p')"
}

# job_retries ATTEMPTS: be a retry loop whose every attempt is killed. Stop
# early once an attempt takes 2 s longer than the fastest, which shows that the
# loop is being slowed.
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

# Start a second step that leaves a detached process behind. Report whether that
# process is alive once srun has returned, and how long srun took to return.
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
