# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# The devices to scrape. Prometheus reads this file again when it changes.
- targets:
    - 127.0.0.1:24610
