# shellcheck shell=bash
# Daemons by name: units of systemd, or plain processes in a container.
#
#   start_unit NAME [-p PROPERTY | -E NAME=VALUE]... COMMAND...
#   unit_pid NAME, unit_runs NAME, stop_unit NAME

if [[ $LAB_CONTAINER ]]; then
	start_unit() {
		local file=/run/lab-unit-$1 variables=()
		shift
		while [[ $1 == -[pE] ]]; do
			[[ $1 == -p ]] || variables+=("$2")
			shift 2
		done
		(
			# Slurm moves all that share slurmd's cgroup, and builds on pid 1's.
			if [[ $HIERARCHY == v2 ]]; then
				mkdir "$CGROUP/unit-$BASHPID"
				echo 0 >"$CGROUP/unit-$BASHPID/cgroup.procs"
			fi
			setsid env -i --default-signal PATH="$PATH" SLURM_CONF="$SLURM_CONF" "${variables[@]}" "$@" \
				</dev/null >/dev/null 2>&1 3>&- 4>&- &
			echo $! >"$file"
		)
	}

	unit_pid() {
		cat "/run/lab-unit-$1"
	}

	unit_runs() {
		[[ -e /run/lab-unit-$1 ]] && not is_gone "$(unit_pid "$1")"
	}

	stop_unit() {
		if unit_runs "$1"; then
			kill "$(unit_pid "$1")"
			within 30 is_gone "$(unit_pid "$1")"
		fi
		rm -f "/run/lab-unit-$1"
	}
else
	# systemd gives slurmd the cgroup that it expects.
	# Each start is a new unit, since on v1 running steps keep the old one loaded.
	start_unit() {
		local unit=lab-$1-$SRANDOM
		echo "$unit" >"/run/lab-unit-$1"
		shift
		systemd-run --quiet --collect --unit="$unit" -p Delegate=yes \
			-p KillMode=process -p TasksMax=infinity \
			-E SLURM_CONF="$SLURM_CONF" "$@"
	}

	unit_pid() {
		systemctl show -P MainPID "$(<"/run/lab-unit-$1")"
	}

	unit_runs() {
		[[ -e /run/lab-unit-$1 ]] && systemctl -q is-active "$(<"/run/lab-unit-$1")"
	}

	stop_unit() {
		[[ -e /run/lab-unit-$1 ]] || return 0
		systemctl stop "$(<"/run/lab-unit-$1")" 2>/dev/null || true
		rm "/run/lab-unit-$1"
	}
fi
