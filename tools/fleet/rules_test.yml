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
            exp_annotations:
              summary: 6.25% of the frames on a are late
              runbook_url: /user/runbook.md#gputoplateframes
      - alertname: GpuTopFramesBlocked
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, release: "1", blocker: miner, severity: warning}
            exp_annotations:
              summary: miner makes 3.125% of the frames on a late
              runbook_url: /user/runbook.md#gputopframesblocked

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
            exp_annotations:
              summary: Display 0 of a has not changed for 2h 0m 0s
              runbook_url: /user/runbook.md#gputopscreenfrozen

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
            exp_annotations:
              summary: Display 0 of a flips at 50% of its earlier rate
              runbook_url: /user/runbook.md#gputopflipratefell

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
            exp_annotations:
              summary: A job has held fragment of a for 3m 0s
              runbook_url: /user/runbook.md#gputopjobstuck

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
            exp_annotations:
              summary: kbase.jobs on a has been quiet for 25m 0s while the screen moves
              runbook_url: /user/runbook.md#gputopsourcestale

  - name: an agent goes, and another is upgraded
    interval: 1m
    input_series:
      - {series: 'gputop_build_info{instance="a",release="1"}', values: 1+0x10}
      - {series: 'gputop_build_info{instance="b",release="1"}', values: 1+0x10}
      - {series: 'gputop_build_info{instance="b",release="2"}', values: _x10 1+0x30}
    promql_expr_test:
      - expr: instance:gputop_gone:seconds + 0
        eval_time: 30m
        exp_samples:
          - {labels: '{instance="a"}', value: 1200}
    alert_rule_test:
      - alertname: GpuTopAgentGone
        eval_time: 30m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: a has stopped reporting
              runbook_url: /user/runbook.md#gputopagentgone

  - name: an app is late, one in two containers hardly, and one never
    interval: 1m
    input_series:
      - {series: 'gputop_app_frames_total{instance="a",app="game"}', values: 0+3840x30}
      - {series: 'gputop_app_late_frames_total{instance="a",app="game",cause="gpu"}', values: 0+240x30}
      - {series: 'gputop_app_late_frames_total{instance="a",app="game",cause="cpu"}', values: 0+240x30}
      - {series: 'gputop_app_frames_total{instance="a",app="ui",cgroup="/1"}', values: 0+3840x30}
      - {series: 'gputop_app_frames_total{instance="a",app="ui",cgroup="/2"}', values: 0+3840x30}
      - {series: 'gputop_app_late_frames_total{instance="a",app="ui",cgroup="/2"}', values: 0+240x30}
      - {series: 'gputop_app_frames_total{instance="b",app="game"}', values: 0+3840x30}
    promql_expr_test:
      - expr: release_app:gputop_app_late_frames:ratio5m + 0
        eval_time: 20m
        exp_samples:
          - {labels: '{app="game"}', value: 0.0625}
          - {labels: '{app="ui"}', value: 0.03125}
    alert_rule_test:
      - alertname: GpuTopAppLateFrames
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, app: game, severity: warning}
            exp_annotations:
              summary: 12.5% of the frames of game on a are late
              runbook_url: /user/runbook.md#gputopapplateframes

  - name: a GPU is throttled half of the time, and one a tenth
    interval: 1m
    input_series:
      - {series: 'gputop_throttled_seconds_total{instance="a"}', values: 0+30x30}
      - {series: 'gputop_throttled_seconds_total{instance="b"}', values: 0+6x30}
    alert_rule_test:
      - alertname: GpuTopThrottled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: The GPU's clock on a is capped 50% of the time
              runbook_url: /user/runbook.md#gputopthrottled

  - name: a first reset, two more, and an old one on a device that was away
    interval: 1m
    input_series:
      - {series: 'gputop_gpu_resets_total{instance="a"}', values: _x170 1+0x100}
      - {series: 'gputop_gpu_resets_total{instance="b"}', values: 1+0x160 3+0x100}
      - {series: 'gputop_gpu_resets_total{instance="c"}', values: 1+0x20 _x150 1+0x100}
    alert_rule_test:
      - {alertname: GpuTopGpuReset, eval_time: 150m}
      - {alertname: GpuTopGpuReset, eval_time: 240m}
      - alertname: GpuTopGpuReset
        eval_time: 180m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: "Resets of the GPU on a within an hour: 1"
              runbook_url: /user/runbook.md#gputopgpureset
          - exp_labels: {instance: b, severity: critical}
            exp_annotations:
              summary: "Resets of the GPU on b within an hour: 2"
              runbook_url: /user/runbook.md#gputopgpureset

  - name: a pause is recorded, and someone asks for a record
    interval: 1m
    input_series:
      - {series: 'gputop_hitches_total{instance="a",trigger="pause"}', values: 0+0x70 1+0x30}
      - {series: 'gputop_hitches_total{instance="a",trigger="reset"}', values: 0+0x100}
      - {series: 'gputop_hitches_total{instance="b",trigger="signal"}', values: 0+0x70 1+0x30}
    alert_rule_test:
      - alertname: GpuTopHitchRecorded
        eval_time: 80m
        exp_alerts:
          - exp_labels: {instance: a, trigger: pause, severity: info}
            exp_annotations:
              summary: "Records of a pause on a within an hour: 1"
              runbook_url: /user/runbook.md#gputophitchrecorded
