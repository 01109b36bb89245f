# shellcheck shell=bash
# What the wait logs at SlurmdDebug=debug. Needs cluster.bash.

last_wait() {
	grep 'the step was empty' "$SLURMD_LOG" | tail -n 1
}

last_wait_ms() {
	local line
	line=$(last_wait) && line=${line% ms after*}
	echo "${line##* }"
}
