# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Recording and alert rules for gpu-top. `release` comes from `gpu-top serve --label release=...`.
# Each percentile takes native histograms where there are any, and classic buckets otherwise.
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

      - alert: GpuTopLateFrames
        expr: instance:gputop_late_frames:ratio5m > 0.02 and instance:gputop_flips:rate5m > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the frames on {{ $labels.instance }} are late"

      - alert: GpuTopFramesBlocked
        expr: |
          sum by (instance, release, blocker) (instance_blocker:gputop_late_frames:rate5m{blocker!=""})
            / ignoring (blocker) group_left () (instance:gputop_flips:rate5m > 1) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.blocker }} makes {{ $value | humanizePercentage }} of the frames on {{ $labels.instance }} late"

      # For screens that always move. One that may stand still, or be turned off, fires this too.
      - alert: GpuTopScreenFrozen
        expr: |
          gputop_last_flip_age_seconds > 60
            and on (instance, card, crtc) max_over_time(display:gputop_flips:rate5m[1d]) > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Display {{ $labels.crtc }} of {{ $labels.instance }} has not changed for {{ $value | humanizeDuration }}"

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

      - alert: GpuTopJobStuck
        expr: gputop_job_oldest_running_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A job has held {{ $labels.engine }} of {{ $labels.instance }} for {{ $value | humanizeDuration }}"

      # An idle GPU is quiet too, so this asks for a screen that moves meanwhile.
      - alert: GpuTopSourceStale
        expr: |
          gputop_source_last_event_age_seconds{source=~".+[.](jobs|groups)"} > 900
            and on (instance) instance:gputop_flips:rate5m > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} on {{ $labels.instance }} has been quiet for {{ $value | humanizeDuration }} while the screen moves"

      # Devices that push have no `up`.
      - alert: GpuTopAgentGone
        expr: |
          max by (instance) (max_over_time(gputop_build_info[6h]))
            unless on (instance) gputop_build_info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has stopped reporting"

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

      - record: release_app:gputop_job_latency_seconds:p99_30m
        expr: |
          histogram_quantile(0.99, sum by (release, app, engine) (rate(gputop_job_latency_seconds[30m])))
            or
          histogram_quantile(0.99, sum by (release, app, engine, le) (rate(gputop_job_latency_seconds_bucket[30m])))

      - record: app:gputop_job_latency_seconds:p99_30m
        expr: |
          histogram_quantile(0.99, sum by (app, engine) (rate(gputop_job_latency_seconds[30m])))
            or
          histogram_quantile(0.99, sum by (app, engine, le) (rate(gputop_job_latency_seconds_bucket[30m])))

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
