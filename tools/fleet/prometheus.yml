# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# A Prometheus for a fleet of gpu-top agents. For percentiles within a few percent, start it with
# --enable-feature=native-histograms; from 3.8 on, set scrape_native_histograms instead.
# For devices that push, add --web.enable-remote-write-receiver.
global:
  scrape_interval: 30s
  evaluation_interval: 1m

rule_files:
  - rules.yml

scrape_configs:
  - job_name: gpu-top
    file_sd_configs:
      - files: [devices.yml]
    # Classic buckets on a server that would ask for native histograms:
    # params: {format: [text]}
