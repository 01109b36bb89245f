# shellcheck shell=bash
# Completion for cgroup2x(8).

_cgroup2x() {
	local current=$2 previous=$3 word command='' words='--config --node --help'
	COMPREPLY=()
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ ! $word =~ ^(check|selftest|status|why|report|drains|metrics)$ ]] || : "${command:=$word}"
	done
	case $command in
	check) words+=' --json --strict --verbose' ;;
	selftest) words+=' --json --nodelist --partition --account --reservation --drain' ;;
	status) words+=' --json --verbose' ;;
	why | drains) words+=' --json --since --until --user --nodelist' ;;
	report) words+=' --json --since --until --user --nodelist --top' ;;
	metrics) words+=' --output' ;;
	*) words='check selftest status why report drains metrics --help --version' ;;
	esac
	# With no reply, bash offers file names.
	case $previous in
	-f | --config | -o | --output) return 0 ;;
	-S | --since | -E | --until) words='today yesterday midnight noon 1h 1d 7d 30d' ;;
	-N | --node | -w | --nodelist) words=${HOSTNAME%%.*} ;;
	-u | --user) words=$(compgen -u) ;;
	--top) words='0 10 100' ;;
	*) [[ $current == -* || ! $command =~ ^(why|report|drains)$ ]] || return 0 ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _cgroup2x cgroup2x
