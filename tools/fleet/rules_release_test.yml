# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# promtool test rules rules_release_test.yml
# It spans more than a day, so it takes longer steps than rules_test.yml.
rule_files: [rules.yml]
evaluation_interval: 10m
group_eval_order: [gpu-top-devices, gpu-top-releases]

tests:
  # Release 1 runs all along. After a day and a bit, 2 comes with slower jobs, 3 with the same,
  # and 4 with slower ones on one device alone.
  - name: a release regresses
    interval: 1m
    input_series:
      - {series: 'gputop_build_info{instance="a",release="1"}', values: 1+0x1650}
      - {series: 'gputop_job_latency_seconds_bucket{instance="a",release="1",app="ui",le="0.01"}', values: 0+1000x1650}
      - {series: 'gputop_job_latency_seconds_bucket{instance="a",release="1",app="ui",le="+Inf"}', values: 0+1000x1650}
      - {series: 'gputop_build_info{instance="b",release="2"}', values: _x1500 1+0x150}
      - {series: 'gputop_build_info{instance="c",release="2"}', values: _x1500 1+0x150}
      - {series: 'gputop_build_info{instance="d",release="2"}', values: _x1500 1+0x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="b",release="2",app="ui",le="0.02"}', values: _x1500 0+1000x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="b",release="2",app="ui",le="+Inf"}', values: _x1500 0+1000x150}
      - {series: 'gputop_process_busy_seconds_total{instance="b",release="2",app="ui"}', values: _x1500 0+45x150}
      - {series: 'gputop_gpu_busy_seconds_total{instance="b",release="2"}', values: _x1500 0+45x150}
      - {series: 'gputop_build_info{instance="e",release="3"}', values: _x1500 1+0x150}
      - {series: 'gputop_build_info{instance="f",release="3"}', values: _x1500 1+0x150}
      - {series: 'gputop_build_info{instance="g",release="3"}', values: _x1500 1+0x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="e",release="3",app="ui",le="0.01"}', values: _x1500 0+1000x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="e",release="3",app="ui",le="+Inf"}', values: _x1500 0+1000x150}
      - {series: 'gputop_build_info{instance="h",release="4"}', values: _x1500 1+0x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="h",release="4",app="ui",le="0.02"}', values: _x1500 0+1000x150}
      - {series: 'gputop_job_latency_seconds_bucket{instance="h",release="4",app="ui",le="+Inf"}', values: _x1500 0+1000x150}
    promql_expr_test:
      - expr: release:gputop_first_seen:time{release=~"1|2"} + 0
        eval_time: 26h30m
        exp_samples:
          - {labels: '{release="1"}', value: 0}
          - {labels: '{release="2"}', value: 90000}
      - expr: instance:gputop_gpu_busy:ratio5m + 0
        eval_time: 26h30m
        exp_samples:
          - {labels: '{instance="b",release="2"}', value: 0.75}
      - expr: release_app:gputop_process_busy:ratio5m + 0
        eval_time: 26h30m
        exp_samples:
          - {labels: '{app="ui",release="2"}', value: 0.25}
    alert_rule_test:
      - {alertname: GpuTopReleaseRegressed, eval_time: 24h50m}
      - alertname: GpuTopReleaseRegressed
        eval_time: 26h30m
        exp_alerts:
          - exp_labels: {release: "2", app: ui, severity: warning}
            exp_annotations:
              summary: On release 2, the p99 job latency of ui is 2 times yesterday's
              runbook_url: /user/runbook.md#gputopreleaseregressed
