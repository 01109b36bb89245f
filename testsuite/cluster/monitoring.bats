#!/usr/bin/env bats
# The timer and the alert rules, with Debian's node_exporter and Prometheus.

load common

tidy_up() {
	[[ -z ${ceiling:-} ]] || echo max >"$ceiling"
	systemctl stop cgroup2x-metrics.timer
	stop_unit prometheus
	stop_unit exporter
}

# ask PATH: of Prometheus.
ask() {
	python3 -c 'import sys, urllib.request as r; print(r.urlopen("http://127.0.0.1:9090/api/v1/" + sys.argv[1]).read().decode())' "$1" 2>/dev/null
}

has_sample() {
	[[ $(ask "query?query=$1") == *'"value"'* ]]
}

fires() {
	ask alerts | jq -e --arg name "$1" 'any(.data.alerts[]; .labels.alertname == $name and .state == "firing")' >/dev/null
}

# bats test_tags=long
@test "a real drain, and a real kill above the job, fire their alerts" {
	cluster
	cp /lab/etc/cgroup2x-metrics.{service,timer} /run/systemd/system/
	mkdir -p /run/systemd/system/cgroup2x-metrics.timer.d
	printf '[Timer]\nOnUnitInactiveSec=4s\nAccuracySec=1s\n' >/run/systemd/system/cgroup2x-metrics.timer.d/sooner.conf
	systemctl daemon-reload
	systemctl start cgroup2x-metrics.timer
	cat >prometheus.yml <<-END
		global: {scrape_interval: 4s, evaluation_interval: 4s}
		rule_files: [/lab/etc/cgroup2x-alerts.yml]
		scrape_configs: [{job_name: node, static_configs: [{targets: ["127.0.0.1:9100"]}]}]
	END
	start_unit exporter prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--collector.disable-defaults --collector.textfile
	start_unit prometheus prometheus --web.listen-address=127.0.0.1:9090 \
		--config.file=/work/prometheus.yml --storage.tsdb.path=/run/prometheus-data
	within 120 has_sample 'cgroup2x_active==1'
	not fires Cgroup2xNodeDrained

	ceiling=$(echo "$CGROUP"/system.slice/*slurmstepd.scope/memory.max)
	echo 250M >"$ceiling"
	run -1 srun --mem=1000M hog 600
	within 60 fires Cgroup2xKillAtNodeLimit

	stick_leftover
	within 60 fires Cgroup2xNodeDrained
	within 30 has_sample 'cgroup2x_stuck_steps%7Bcause=%22frozen_fs%22%7D==1'
	thaw
	within 30 all_is_clean
	throughout 12 fires Cgroup2xNodeDrained
	scontrol update NodeName=node1 State=RESUME
	within 60 not fires Cgroup2xNodeDrained
}
