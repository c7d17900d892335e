# For `promtool test rules`: the machine "bad" trips every rule, and "good" none.
rule_files: [../../data/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - { series: 'waketop_last_window_timestamp_seconds{instance="good"}', values: 0+300x2100 }
      - { series: 'waketop_last_window_timestamp_seconds{instance="bad"}', values: 0+0x2100 }
      - { series: 'waketop_events_total{instance="good"}', values: 0+100000x2100 }
      - { series: 'waketop_events_total{instance="bad"}', values: 0+100000x2100 }
      - { series: 'waketop_lost_events_total{instance="good"}', values: 0+500x2100 }
      - { series: 'waketop_lost_events_total{instance="bad"}', values: 0+2000x2100 }
      - { series: 'waketop_consumer_caused_wakeups_total{instance="good",kind="process",name="a"}', values: 0+30000x2100 }
      - { series: 'waketop_consumer_caused_wakeups_total{instance="bad",kind="process",name="a"}', values: 0+180000x2100 }
      - { series: 'waketop_wakeups_total{instance="good"}', values: 0+90000x2100 }
      - { series: 'waketop_wakeups_total{instance="bad"}', values: 0+30000x2000 60090000+90000x100 }
      - { series: 'waketop_finding{instance="good",key="polling"}', values: 1+0x2100 }
      - { series: 'waketop_finding{instance="bad",key="latency-request"}', values: 1+0x2100 }
      # "good" was upgraded, and "off" was switched off.
      - { series: 'waketop_info{instance="good",version="1"}', values: 1+0x2000 }
      - { series: 'waketop_info{instance="good",version="2"}', values: _x2000 1+0x100 }
      - { series: 'waketop_info{instance="bad",version="1"}', values: 1+0x2000 }
      - { series: 'waketop_info{instance="off",version="1"}', values: 1+0x2000 }
      - { series: 'up{instance="good"}', values: 1+0x2100 }
      - { series: 'up{instance="bad"}', values: 1+0x2100 }
      - { series: 'up{instance="off"}', values: 1+0x2000 0+0x100 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 174h
        exp_samples:
          - { labels: '{instance="bad"}', value: 6 }
    # promtool evaluates the rules only up to the last time named here.
    alert_rule_test:
      - { eval_time: 174h, alertname: None, exp_alerts: [] }
