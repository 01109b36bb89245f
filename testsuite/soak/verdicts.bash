# shellcheck shell=bash
# Comparing what happened with what should have. None of this asks the plugins,
# except for the reports that are being judged.

# What is being judged: a workload, its step, and what the user saw of it.
kind='' job='' step='' output=''
DUE=/run/soak-records ALLOWED=/run/soak-allowed DRAINS=/run/soak-drains
: >$DUE
: >$ALLOWED
echo 0 >$DRAINS

# fault CATEGORY TEXT [COUNT]
fault() {
	echo "fault $1 ${3:-1} $kind $job.$step: ${2//$'\n'/ | }"
}

# judge_state ACTUAL RIGHT
judge_state() {
	[[ $1 == "$2" ]] || fault state "$1 instead of $2: $output"
}

# judge_kills LEAST [MOST]: Slurm's closing line, which both pairs print once.
judge_kills() {
	local line='Detected ([0-9]+) oom.kill event' told=0
	[[ ! $output =~ $line ]] || told=${BASH_REMATCH[1]}
	if [[ $output =~ $line.*$line ]] || ((told > ${2:-$1})); then
		fault false "too many OOM kills: $output"
	elif ((told < $1)); then
		fault uncounted "$told OOM kills instead of $1: $output"
	fi
}

# judge_words [REGEX EVENT...]: the user is told this, and these are recorded;
# or else the user is told nothing.
judge_words() {
	local event
	if (($# == 0)); then
		[[ $output != *cgroup2x:* ]] || fault false "$output"
		return
	fi
	[[ $output =~ $1 ]] || fault unexplained "no '$1' in: $output"
	for event in "${@:2}"; do
		expect_record "$event"
	done
}

expect_record() {
	echo "$job.$step $1" >>$DUE
}

# On a busy node, rounds can be far enough apart without a hold.
allow_record() {
	echo "$job.$step $1" >>$ALLOWED
}

# The others depend on timing, as a slow exit does.
judge_records() {
	local line
	kind=records job=all step=all
	while read -r line; do
		fault record "$line"
	done < <(diff <(sort -u $DUE) <(jq -r 'select(.event |
		test("^(oom_kill|storm|thrash|sigkill|pids_limit|unkillable)$")) |
		"\(.job).\(.step) \(.event)"' "$EVENTS" | grep -vxFf $ALLOWED | sort -u) |
		sed -n 's/^</missing:/p; s/^>/false:/p')
}

count_innocents() {
	pgrep -c -r D,R,S -x innocent
}

innocents_are() {
	(($(count_innocents) == $1))
}

judge_innocents() {
	innocents_are "$1" || fault innocent 'killed' $(($1 - $(count_innocents)))
}

# survivors [NAME]: the jobs' live processes, but for those of that name.
survivors() {
	ps -eLo s=,pid=,user=,comm= | awk -v spared="${1:-}" '
		$1 != "Z" && $4 != spared && !seen[$2]++ &&
		($3 == "alice" || $4 == "left" || (!spared && $4 == "slurmstepd")) {
			print $2, $4
		}' | grep -vE "^($(pgrep -d '|' -f 'slurmstepd infinity')) "
}

# judge_survivors SECONDS [NAME]
judge_survivors() {
	local found pid
	within "$1" not survivors "${2:-}" >/dev/null 2>&1 && return
	found=$(survivors "${2:-}") || return 0
	fault survivor "$found" "$(wc -l <<<"$found")"
	while read -r pid _; do
		kill -KILL "$pid"
	done <<<"$found"
}

# judge_cgroups SECONDS
judge_cgroups() {
	local dir
	within "$1" no_job_cgroups 2>/dev/null && return
	for dir in $(job_cgroups); do
		fault leak "${dir##*/}"
	done
	remove_job_cgroups
}

accept_drains() {
	count_drains >$DRAINS
}

judge_drains() {
	(($(count_drains) == $(<$DRAINS))) && ! node_is_drained && return
	fault drain "needless: $(grep 'reason set to' "$SLURMCTLD_LOG" | tail -n 1)"
	scontrol update NodeName=node1 State=RESUME 2>/dev/null
	accept_drains
}
