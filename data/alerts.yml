# Example alerting rules for waketop's metrics. Fit the thresholds to your machines.
groups:
  - name: waketop
    rules:
      - alert: WaketopStale
        expr: time() - waketop_last_window_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "waketop on {{ $labels.instance }} has stopped updating its metrics"

      # The service's file goes when it stops, and WaketopStale has nothing left to look at.
      - alert: WaketopGone
        expr: >-
          max by (instance) (max_over_time(waketop_info[1d]))
          unless on (instance) waketop_info
          and on (instance) up == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "waketop on {{ $labels.instance }} has stopped, though the machine is up"

      - alert: WaketopLosingEvents
        expr: rate(waketop_lost_events_total[10m]) > 0.01 * rate(waketop_events_total[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "waketop on {{ $labels.instance }} loses over 1% of its events, so its counts are too low"

      - alert: ProcessWakesCpus
        expr: rate(waketop_consumer_caused_wakeups_total{kind="process"}[10m]) > 500
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.name }} on {{ $labels.instance }} causes {{ $value | humanize }} wakeups a second"

      - alert: WakeupsDoubled
        expr: >-
          rate(waketop_wakeups_total[1h]) > 200
          and rate(waketop_wakeups_total[1h]) > 2 * rate(waketop_wakeups_total[1h] offset 1w)
        for: 2h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} wakes twice as often as a week ago"

      - alert: DeepIdleForbidden
        expr: waketop_finding{key=~"latency-request|cpu-latency-limit|idle-state-disabled"}
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "CPUs on {{ $labels.instance }} are kept out of deep idle states ({{ $labels.key }})"
