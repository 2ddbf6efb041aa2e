# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# Prometheus 2.42 to 3.7, for a fleet of gpu-top agents. Its flags:
#   --enable-feature=native-histograms      percentiles within a few percent, from far fewer series
#   --web.enable-remote-write-receiver      for --push
#   --web.enable-otlp-receiver              for --push-otlp, from 3.0 on
#   --web.user-assets=THIS-FOLDER           serves the runbook that alerts link to
global:
  scrape_interval: 30s
  evaluation_interval: 1m

# A device that was offline sends its spool late. Without this, what is over an hour old is refused.
storage:
  tsdb:
    out_of_order_time_window: 2d

rule_files:
  - rules.yml

scrape_configs:
  - job_name: gpu-top
    file_sd_configs:
      - files: [devices.yml]
    # Classic buckets on a server that would ask for native histograms:
    # params: {format: [text]}
