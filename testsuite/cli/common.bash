# shellcheck shell=bash
# Made-up files for the tests of the command.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export SLURM_CONF=$PWD/slurm.conf TZ=UTC
	echo "PluginDir=$PWD SlurmdLogFile=$PWD/slurmd.log" >slurm.conf
	echo "CgroupMountpoint=$PWD/cg" >cgroup.conf
	# No test may reach a real controller.
	mkdir bin
	install /bin/false bin/sinfo
	PATH=$PWD/bin:$PATH
	mkdir -p cg/{freezer,memory}
}

# record DAY KIND JOB [FIELDS]: print a record of step 0, from that day of
# January 2026.
record() {
	echo "{\"time\":\"2026-01-0$1T00:00:00.000Z\",\"event\":\"$2\",\"job\":$3,\"step\":\"0\"${4:+,$4}}"
}

# holds FILTER [FILE]: succeed if the jq filter is true of the JSON. Unlike a
# plain "jq -e" in jq 1.6, this fails if there is no input.
holds() {
	jq -en "input | ($1)" "${@:2}"
}
