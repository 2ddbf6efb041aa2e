# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# prometheus.yml for Prometheus 3.8 and later, where a job asks for native histograms itself.
# Earlier ones refuse that key. The flags are the same, less --enable-feature.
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
    scrape_native_histograms: true
