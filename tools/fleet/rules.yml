# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Recording and alert rules for gpu-top. `release` comes from `gpu-top serve --label release=...`.
# Alerts link to runbook.md, which Prometheus serves with --web.user-assets=THIS-FOLDER.
groups:
  - name: gpu-top-devices
    rules:
      - record: display:gputop_flips:rate5m
        expr: sum by (instance, release, card, crtc) (rate(gputop_flips_total[5m]))

      - record: instance:gputop_flips:rate5m
        expr: sum by (instance, release) (display:gputop_flips:rate5m)

      - record: instance_blocker:gputop_late_frames:rate5m
        expr: sum by (instance, release, cause, reason, blocker) (rate(gputop_late_frames_total[5m]))

      # A device that has had no late frame has no such series, and counts as 0.
      - record: instance:gputop_late_frames:ratio5m
        expr: |
          (
            sum by (instance, release) (instance_blocker:gputop_late_frames:rate5m)
              or 0 * instance:gputop_flips:rate5m
          ) / (instance:gputop_flips:rate5m > 0)

      - record: instance:gputop_gpu_busy:ratio5m
        expr: max by (instance, release) (rate(gputop_gpu_busy_seconds_total[5m]))

      - record: instance_app:gputop_app_frames:rate5m
        expr: sum by (instance, release, app) (rate(gputop_app_frames_total[5m]))

      - record: instance_app:gputop_app_late_frames:rate5m
        expr: |
          sum by (instance, release, app) (rate(gputop_app_late_frames_total[5m]))
            or 0 * instance_app:gputop_app_frames:rate5m

      - record: instance:gputop_throttled:ratio5m
        expr: max by (instance, release) (rate(gputop_throttled_seconds_total[5m]))

      # A series starts with its first event, which increase() cannot see.
      - record: instance:gputop_gpu_resets:increase1h
        expr: |
          sum by (instance, release) (
            (
              gputop_gpu_resets_total unless last_over_time(gputop_gpu_resets_total[1d] offset 1h)
            ) + 0
              or round(increase(gputop_gpu_resets_total[1h]))
          )

      - record: instance:gputop_hitches:increase1h
        expr: sum by (instance, release, trigger) (round(increase(gputop_hitches_total[1h])))

      # It carries itself along for a week.
      - record: instance:gputop_last_seen:time
        expr: |
          max by (instance) (timestamp(gputop_build_info))
            or last_over_time(instance:gputop_last_seen:time[1h]) > time() - 7 * 86400

      - record: instance:gputop_gone:seconds
        expr: (time() - instance:gputop_last_seen:time) unless on (instance) gputop_build_info

      - alert: GpuTopLateFrames
        expr: instance:gputop_late_frames:ratio5m > 0.02 and instance:gputop_flips:rate5m > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the frames on {{ $labels.instance }} are late"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputoplateframes"

      - alert: GpuTopFramesBlocked
        expr: |
          sum by (instance, release, blocker) (instance_blocker:gputop_late_frames:rate5m{blocker!=""})
            / ignoring (blocker) group_left () (instance:gputop_flips:rate5m > 1) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.blocker }} makes {{ $value | humanizePercentage }} of the frames on {{ $labels.instance }} late"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopframesblocked"

      - alert: GpuTopAppLateFrames
        expr: |
          instance_app:gputop_app_late_frames:rate5m / (instance_app:gputop_app_frames:rate5m > 1) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the frames of {{ $labels.app }} on {{ $labels.instance }} are late"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopapplateframes"

      - alert: GpuTopThrottled
        expr: instance:gputop_throttled:ratio5m > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The GPU's clock on {{ $labels.instance }} is capped {{ $value | humanizePercentage }} of the time"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopthrottled"

      - alert: GpuTopGpuReset
        expr: instance:gputop_gpu_resets:increase1h > 0
        labels: {severity: critical}
        annotations:
          summary: "Resets of the GPU on {{ $labels.instance }} within an hour: {{ $value }}"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopgpureset"

      - alert: GpuTopHitchRecorded
        expr: instance:gputop_hitches:increase1h{trigger!="signal"} > 0
        labels: {severity: info}
        annotations:
          summary: "Records of a {{ $labels.trigger }} on {{ $labels.instance }} within an hour: {{ $value }}"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputophitchrecorded"

      # For screens that always move. One that may stand still, or be turned off, fires this too.
      - alert: GpuTopScreenFrozen
        expr: |
          gputop_last_flip_age_seconds > 60
            and on (instance, card, crtc) max_over_time(display:gputop_flips:rate5m[1d]) > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Display {{ $labels.crtc }} of {{ $labels.instance }} has not changed for {{ $value | humanizeDuration }}"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopscreenfrozen"

      - alert: GpuTopFlipRateFell
        expr: |
          (display:gputop_flips:rate5m > 0)
            / on (instance, card, crtc) group_left ()
              (max by (instance, card, crtc) (avg_over_time(display:gputop_flips:rate5m[1h] offset 30m)) > 10)
            < 0.75
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Display {{ $labels.crtc }} of {{ $labels.instance }} flips at {{ $value | humanizePercentage }} of its earlier rate"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopflipratefell"

      - alert: GpuTopJobStuck
        expr: gputop_job_oldest_running_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A job has held {{ $labels.engine }} of {{ $labels.instance }} for {{ $value | humanizeDuration }}"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopjobstuck"

      # An idle GPU is quiet too, so this asks for a screen that moves meanwhile.
      - alert: GpuTopSourceStale
        expr: |
          gputop_source_last_event_age_seconds{source=~".+[.](jobs|groups)"} > 900
            and on (instance) instance:gputop_flips:rate5m > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} on {{ $labels.instance }} has been quiet for {{ $value | humanizeDuration }} while the screen moves"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopsourcestale"

      # Devices that push have no `up`.
      - alert: GpuTopAgentGone
        expr: |
          max by (instance) (max_over_time(gputop_build_info[6h]))
            unless on (instance) gputop_build_info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has stopped reporting"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopagentgone"

  - name: gpu-top-releases
    rules:
      - record: release:gputop_devices:count
        expr: count by (release) (gputop_build_info)

      - record: release_blocker:gputop_late_frames:rate5m
        expr: sum by (release, cause, reason, blocker) (instance_blocker:gputop_late_frames:rate5m)

      - record: release:gputop_late_frames:ratio5m
        expr: |
          sum by (release) (instance:gputop_late_frames:ratio5m * instance:gputop_flips:rate5m)
            / (sum by (release) (instance:gputop_flips:rate5m) > 0)

      # Per device of the release, so that releases of unlike spread compare.
      - record: release_app:gputop_process_busy:ratio5m
        expr: |
          sum by (release, app) (rate(gputop_process_busy_seconds_total[5m]))
            / on (release) group_left () release:gputop_devices:count

      - record: release_app:gputop_app_frames:rate5m
        expr: sum by (release, app) (instance_app:gputop_app_frames:rate5m)

      - record: release_app:gputop_app_late_frames:ratio5m
        expr: |
          sum by (release, app) (instance_app:gputop_app_late_frames:rate5m)
            / (release_app:gputop_app_frames:rate5m > 0)

      # What puts releases in order. It carries itself along until a week after the last device.
      - record: release:gputop_first_seen:time
        expr: |
          (
            last_over_time(release:gputop_first_seen:time[1d])
              and on (release) count_over_time(release:gputop_devices:count[7d])
          )
            or time() + 0 * release:gputop_devices:count

      # Scrapes and OTLP bring native histograms; --push and textfiles bring classic buckets. Where
      # a percentile is over both, the native ones are cut at the classic bounds, which are exact.
      # Each bound reads the devices anew, since Prometheus 2 may refuse to record a histogram's rate.
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "6.103515625e-05"}, expr: "histogram_fraction(0, 6.103515625e-05, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.000244140625"}, expr: "histogram_fraction(0, 0.000244140625, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.00048828125"}, expr: "histogram_fraction(0, 0.00048828125, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.0009765625"}, expr: "histogram_fraction(0, 0.0009765625, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.001953125"}, expr: "histogram_fraction(0, 0.001953125, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.00390625"}, expr: "histogram_fraction(0, 0.00390625, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.005524271728"}, expr: "histogram_fraction(0, 0.005524271728, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.0078125"}, expr: "histogram_fraction(0, 0.0078125, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.009290680586"}, expr: "histogram_fraction(0, 0.009290680586, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.01204852207"}, expr: "histogram_fraction(0, 0.01204852207, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.015625"}, expr: "histogram_fraction(0, 0.015625, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.01779357242"}, expr: "histogram_fraction(0, 0.01779357242, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.02209708691"}, expr: "histogram_fraction(0, 0.02209708691, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.02627801298"}, expr: "histogram_fraction(0, 0.02627801298, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.03125"}, expr: "histogram_fraction(0, 0.03125, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.03558714484"}, expr: "histogram_fraction(0, 0.03558714484, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.04419417382"}, expr: "histogram_fraction(0, 0.04419417382, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.05255602595"}, expr: "histogram_fraction(0, 0.05255602595, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.0625"}, expr: "histogram_fraction(0, 0.0625, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.08838834765"}, expr: "histogram_fraction(0, 0.08838834765, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.125"}, expr: "histogram_fraction(0, 0.125, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.25"}, expr: "histogram_fraction(0, 0.25, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "0.5"}, expr: "histogram_fraction(0, 0.5, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "1"}, expr: "histogram_fraction(0, 1, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "4"}, expr: "histogram_fraction(0, 4, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}
      - {record: "app:gputop_seconds:native_fraction5m", labels: {le: "+Inf"}, expr: "histogram_fraction(0, +Inf, sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m])))"}

      # Only jobs have an engine. The fraction of an empty histogram is no number.
      - record: kind:gputop_seconds_bucket:native_rate5m
        expr: |
          label_replace(label_replace(
            (app:gputop_seconds:native_fraction5m >= 0) * ignoring (le) group_left () histogram_count(
              sum by (release, app, engine) (rate({__name__=~'gputop_(job_latency|app_frame_interval)_seconds'}[5m]))
            ),
          "kind", "job_latency", "engine", ".+"), "kind", "app_frame_interval", "engine", "")

      - record: kind:gputop_seconds_bucket:classic_rate5m
        labels: {kind: job_latency}
        expr: |
          sum by (release, app, engine, le) (
            rate(gputop_job_latency_seconds_bucket[5m])
              unless ignoring (le) histogram_count(gputop_job_latency_seconds)
          )

      - record: kind:gputop_seconds_bucket:classic_rate5m
        labels: {kind: app_frame_interval}
        expr: |
          sum by (release, app, le) (
            rate(gputop_app_frame_interval_seconds_bucket[5m])
              unless ignoring (le) histogram_count(gputop_app_frame_interval_seconds)
          )

      - record: kind:gputop_seconds_bucket:rate5m
        expr: sum without () ({__name__=~"kind:gputop_seconds_bucket:(classic|native)_rate5m"})

      - record: release_app:gputop_job_latency_seconds:p99_30m
        expr: |
          (
            histogram_quantile(0.99, sum by (release, app, engine) (rate(gputop_job_latency_seconds[30m])))
              unless on (release, app, engine) last_over_time(kind:gputop_seconds_bucket:classic_rate5m{kind="job_latency"}[30m])
          )
            or histogram_quantile(0.99, sum by (release, app, engine, le) (sum_over_time(kind:gputop_seconds_bucket:rate5m{kind="job_latency"}[30m])))

      - record: app:gputop_job_latency_seconds:p99_30m
        expr: |
          (
            histogram_quantile(0.99, sum by (app, engine) (rate(gputop_job_latency_seconds[30m])))
              unless on (app, engine) last_over_time(kind:gputop_seconds_bucket:classic_rate5m{kind="job_latency"}[30m])
          )
            or histogram_quantile(0.99, sum by (app, engine, le) (sum_over_time(kind:gputop_seconds_bucket:rate5m{kind="job_latency"}[30m])))

      - record: release_app:gputop_app_frame_interval_seconds:p99_30m
        expr: |
          (
            histogram_quantile(0.99, sum by (release, app) (rate(gputop_app_frame_interval_seconds[30m])))
              unless on (release, app) last_over_time(kind:gputop_seconds_bucket:classic_rate5m{kind="app_frame_interval"}[30m])
          )
            or histogram_quantile(0.99, sum by (release, app, le) (sum_over_time(kind:gputop_seconds_bucket:rate5m{kind="app_frame_interval"}[30m])))

      # Release names have no order. A new one is one that no device had a day ago, and it is held
      # against the whole fleet at that time.
      - alert: GpuTopReleaseRegressed
        expr: |
          (
            release_app:gputop_job_latency_seconds:p99_30m
              / on (app, engine) group_left () app:gputop_job_latency_seconds:p99_30m offset 1d
            > 1.25
          )
            and on (release) release:gputop_devices:count >= 3
            unless on (release) release:gputop_devices:count offset 1d
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "On release {{ $labels.release }}, the p99 job latency of {{ $labels.app }} is {{ $value | humanize }} times yesterday's"
          runbook_url: "{{ $externalURL }}/user/runbook.md#gputopreleaseregressed"
