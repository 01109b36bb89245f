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

# record DAY KIND JOB [FIELDS]
record() {
	echo "{\"time\":\"2026-01-0$1T00:00:00.000Z\",\"event\":\"$2\",\"job\":$3,\"step\":\"0\"${4:+,$4}}"
}

# holds FILTER [FILE]: unlike a plain "jq -e" of 1.6, it fails without input.
holds() {
	jq -en "input | ($1)" "${@:2}"
}
