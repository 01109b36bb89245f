#!/usr/bin/env bats
# The command on a terminal of 80 columns.

load common

# on_terminal ARGUMENT...
on_terminal() {
	TERM=xterm script -qec "stty cols 80; $CGROUP2X $*" /dev/null </dev/null | tr -d '\r'
}

make_records() {
	local who='"node":"gpu-node-017","user":"a_long_name"' words
	words=$(printf 'wörd %.0s' {1..80})
	record 1 oom_kill 1234567 "$who,\"kills\":1,\"action\":\"would_fail\",\"message\":\"$words\""
	record 1 oom_kill 1234568 "$who,\"kills\":1,\"limit\":\"node\""
	record 2 unkillable 1234567 "$who,\"duration_ms\":60000,\"wchan\":\"rpc_wait_bit_killable\",\"cause\":\"network_fs\",
		\"stuck\":[{\"tid\":5,\"stack\":\"$words\"}]" | tr -d '\n\t' && echo
	record 3 drain 1234567 "$who"
	record 4 slow_exit 1234568 "$who,\"duration_ms\":9000"
}

@test "text wraps between words, and loses none" {
	make_records >events
	for command in 'check -v' status 'why 1234567 events' 'report events' 'drains events'; do
		read -ra arguments <<<"$command"
		NO_COLOR=1 on_terminal "$command 2>/dev/null" | tee wrapped
		# A path is one word, and is never broken.
		(($(grep -v / wrapped | LC_ALL=C.UTF-8 wc -L) <= 80))
		[[ $(tr -s ' \n' ' ' <wrapped) == "$("$CGROUP2X" "${arguments[@]}" | tr -s ' \n' ' ')" ]]
	done
}

@test "colour is for a terminal, and NO_COLOR turns it off" {
	[[ $(on_terminal check) == *$'\e[1;31merror\e[m'* ]]
	[[ $(NO_COLOR=1 on_terminal check) != *$'\e'* ]]
	[[ $(on_terminal check --json) != *$'\e'* ]]
	[[ $(TERM=xterm "$CGROUP2X" check) != *$'\e'* ]]
}
