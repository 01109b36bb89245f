# Example rules for "cgroup2x metrics", run once a minute.
groups:
  - name: cgroup2x
    rules:
      - alert: Cgroup2xNodeDrained
        expr: cgroup2x_drained == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is drained for a step that resisted SIGKILL. Run cgroup2x drains."
      - alert: Cgroup2xKillAtNodeLimit
        expr: increase(cgroup2x_oom_kills_by_limit_total{limit=~"node|above"}[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} ran short of memory for its jobs together. Run cgroup2x report --since 1h."
      - alert: Cgroup2xJanitorMissing
        expr: cgroup2x_active{part="proctrack"} > ignoring(part) cgroup2x_active{part="janitor"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no janitor. Run cgroup2x check."
      - alert: Cgroup2xStepStuck
        expr: cgroup2x_longest_stuck_seconds > 60
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has a step that resists SIGKILL. Run cgroup2x status."
      - alert: Cgroup2xStepLeftOver
        expr: cgroup2x_steps{state="left_over"} > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has a step without a slurmstepd. Run cgroup2x status."
      - alert: Cgroup2xNodeNotReady
        expr: cgroup2x_check_findings{result="error"} > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot run the plugins. Run cgroup2x check."
      - alert: Cgroup2xOomStorms
        expr: increase(cgroup2x_events_total{kind="storm"}[1h]) > 5
        for: 5m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} has many OOM storms. Run cgroup2x report --since 1h."
      - alert: Cgroup2xMetricsIncomplete
        expr: cgroup2x_collection_success == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} gives only part of its metrics. Run cgroup2x metrics."
      - alert: Cgroup2xMetricsStale
        expr: time() - cgroup2x_collection_timestamp_seconds > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has stopped renewing its metrics."
