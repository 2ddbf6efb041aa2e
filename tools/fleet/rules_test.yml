# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# promtool test rules rules_test.yml
# In each test one device has the fault, and the others come close to it and must stay quiet.
rule_files: [rules.yml]
evaluation_interval: 1m
group_eval_order: [gpu-top-devices, gpu-top-releases]

tests:
  - name: late frames, and who blocks them
    interval: 1m
    input_series:
      - {series: 'gputop_flips_total{instance="a",release="1",crtc="0"}', values: 0+3840x30}
      - {series: 'gputop_flips_total{instance="b",release="1",crtc="0"}', values: 0+3840x30}
      - {series: 'gputop_flips_total{instance="c",release="1",crtc="0"}', values: 0+7680x30}
      - series: 'gputop_late_frames_total{instance="a",release="1",crtc="0",cause="gpu",reason="other-process",blocker="miner"}'
        values: 0+120x30
      - series: 'gputop_late_frames_total{instance="a",release="1",crtc="0",cause="app"}'
        values: 0+120x30
      - series: 'gputop_late_frames_total{instance="b",release="1",crtc="0",cause="gpu",reason="other-process",blocker="miner"}'
        values: 0+30x30
    promql_expr_test:
      - expr: instance:gputop_late_frames:ratio5m + 0
        eval_time: 20m
        exp_samples:
          - {labels: '{instance="a",release="1"}', value: 0.0625}
          - {labels: '{instance="b",release="1"}', value: 0.0078125}
          - {labels: '{instance="c",release="1"}', value: 0}
      - expr: release:gputop_late_frames:ratio5m + 0
        eval_time: 20m
        exp_samples:
          - {labels: '{release="1"}', value: 0.017578125}  # 270 of 15,360
      - expr: sum(release_blocker:gputop_late_frames:rate5m{blocker="miner"})
        eval_time: 20m
        exp_samples:
          - {labels: '{}', value: 2.5}
    alert_rule_test:
      - {alertname: GpuTopLateFrames, eval_time: 9m}
      - alertname: GpuTopLateFrames
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, release: "1", severity: warning}
            exp_annotations: {summary: 6.25% of the frames on a are late}
      - alertname: GpuTopFramesBlocked
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, release: "1", blocker: miner, severity: warning}
            exp_annotations: {summary: miner makes 3.125% of the frames on a late}

  - name: a frozen screen, and one that hardly ever moves
    interval: 1m
    input_series:
      - {series: 'gputop_flips_total{instance="a",crtc="0"}', values: 0+3600x60 216000+0x120}
      - {series: 'gputop_last_flip_age_seconds{instance="a",crtc="0"}', values: 0+0x60 60+60x120}
      - {series: 'gputop_flips_total{instance="b",crtc="0"}', values: 0+1x60 60+0x120}
      - {series: 'gputop_last_flip_age_seconds{instance="b",crtc="0"}', values: 0+0x60 60+60x120}
    alert_rule_test:
      - {alertname: GpuTopScreenFrozen, eval_time: 60m}
      - {alertname: GpuTopFlipRateFell, eval_time: 80m}
      - alertname: GpuTopScreenFrozen
        eval_time: 180m
        exp_alerts:
          - exp_labels: {instance: a, crtc: "0", severity: critical}
            exp_annotations: {summary: Display 0 of a has not changed for 2h 0m 0s}

  - name: the flip rate halves, or falls by a tenth
    interval: 1m
    input_series:
      - {series: 'gputop_flips_total{instance="a",crtc="0"}', values: 0+3600x120 433800+1800x30}
      - {series: 'gputop_flips_total{instance="b",crtc="0"}', values: 0+3600x120 435240+3240x30}
    alert_rule_test:
      - {alertname: GpuTopFlipRateFell, eval_time: 120m}
      - alertname: GpuTopFlipRateFell
        eval_time: 140m
        exp_alerts:
          - exp_labels: {instance: a, crtc: "0", severity: warning}
            exp_annotations: {summary: Display 0 of a flips at 50% of its earlier rate}

  - name: a stuck job, and a long one that ends
    interval: 1m
    input_series:
      - {series: 'gputop_job_oldest_running_seconds{instance="a",engine="fragment"}', values: 0 0 60+60x5}
      - {series: 'gputop_job_oldest_running_seconds{instance="b",engine="fragment"}', values: 0 0 0 0 20 0}
    alert_rule_test:
      - alertname: GpuTopJobStuck
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, engine: fragment, severity: critical}
            exp_annotations: {summary: A job has held fragment of a for 3m 0s}

  - name: a stale source, a rare one, and an idle device
    interval: 1m
    input_series:
      - {series: 'gputop_flips_total{instance="a",crtc="0"}', values: 0+3600x30}
      - {series: 'gputop_source_last_event_age_seconds{instance="a",source="kbase.jobs"}', values: 0+60x30}
      - {series: 'gputop_source_last_event_age_seconds{instance="a",source="kbase.faults"}', values: 0+60x30}
      - {series: 'gputop_flips_total{instance="b",crtc="0"}', values: 5+0x30}
      - {series: 'gputop_source_last_event_age_seconds{instance="b",source="kbase.jobs"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: GpuTopSourceStale, eval_time: 15m}
      - alertname: GpuTopSourceStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: a, source: kbase.jobs, severity: warning}
            exp_annotations: {summary: kbase.jobs on a has been quiet for 25m 0s while the screen moves}

  - name: an agent goes, and another is upgraded
    interval: 1m
    input_series:
      - {series: 'gputop_build_info{instance="a",release="1"}', values: 1+0x10}
      - {series: 'gputop_build_info{instance="b",release="1"}', values: 1+0x10}
      - {series: 'gputop_build_info{instance="b",release="2"}', values: _x10 1+0x30}
    alert_rule_test:
      - alertname: GpuTopAgentGone
        eval_time: 30m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: a has stopped reporting}

  # Release 1 runs all along. After a day and a bit, 2 comes with slower jobs, 3 with the same,
  # and 4 with slower ones on one device alone.
  - name: a release regresses
    interval: 5m
    input_series:
      - {series: 'gputop_build_info{instance="a",release="1"}', values: 1+0x330}
      - {series: 'gputop_job_latency_seconds_bucket{instance="a",release="1",app="ui",le="0.01"}', values: 0+1000x330}
      - {series: 'gputop_job_latency_seconds_bucket{instance="a",release="1",app="ui",le="+Inf"}', values: 0+1000x330}
      - {series: 'gputop_build_info{instance="b",release="2"}', values: _x300 1+0x30}
      - {series: 'gputop_build_info{instance="c",release="2"}', values: _x300 1+0x30}
      - {series: 'gputop_build_info{instance="d",release="2"}', values: _x300 1+0x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="b",release="2",app="ui",le="0.02"}', values: _x300 0+1000x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="b",release="2",app="ui",le="+Inf"}', values: _x300 0+1000x30}
      - {series: 'gputop_process_busy_seconds_total{instance="b",release="2",app="ui"}', values: _x300 0+225x30}
      - {series: 'gputop_gpu_busy_seconds_total{instance="b",release="2"}', values: _x300 0+225x30}
      - {series: 'gputop_build_info{instance="e",release="3"}', values: _x300 1+0x30}
      - {series: 'gputop_build_info{instance="f",release="3"}', values: _x300 1+0x30}
      - {series: 'gputop_build_info{instance="g",release="3"}', values: _x300 1+0x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="e",release="3",app="ui",le="0.01"}', values: _x300 0+1000x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="e",release="3",app="ui",le="+Inf"}', values: _x300 0+1000x30}
      - {series: 'gputop_build_info{instance="h",release="4"}', values: _x300 1+0x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="h",release="4",app="ui",le="0.02"}', values: _x300 0+1000x30}
      - {series: 'gputop_job_latency_seconds_bucket{instance="h",release="4",app="ui",le="+Inf"}', values: _x300 0+1000x30}
    promql_expr_test:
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
