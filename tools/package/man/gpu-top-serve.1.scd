gpu-top-serve(1)

; SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0

# NAME

gpu-top-serve - GPU and display metrics for Prometheus

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Keeps totals since its start, and hands them out by HTTP, in a file for
node_exporter, or by Prometheus remote write or OTLP. It waits for a GPU driver that has
not loaded yet. With *--from* _FILE_ it serves that file's totals.

Processes are grouped by app. The first 64 apps get series of their own, and the
rest add up as _other_. No counter falls while gpu-top runs.

A second process, *gpu-top-net*, does all that touches the network. It has no
capabilities, and runs as user 65534 if gpu-top was started as root. The server
has no TLS and no authentication, and shows the names of processes to whoever can
reach it.

SIGTERM, SIGINT and SIGHUP end it, after a last textfile and a last push.

With *--hitches*, a late frame, a pause, a reset, a failed or stuck job, or SIGUSR1
makes it write the seconds around as a Perfetto file, which *gpu-top hist --from*
reads too. Past the folder's cap, the worst and the latest stay.

# OPTIONS

@OPTIONS@

# PATHS

_/metrics_
	Prometheus text, or protobuf with native histograms, by the Accept header or
	by *?format=text* or *?format=protobuf*.

_/dump.json_
	The totals of each process, which *--from* _URL_ reads.

_/hitches_, _/hitches/ID_
	The summaries of what *--hitches* has recorded, as JSON; one record.

_/healthz_
	200 while the collector answers.

# LIMITS

A request has 8 KiB and 5 seconds, and its answer 30 seconds. Past 256
connections, the oldest goes. A push is retried after a network error, 429 or
5xx (with OTLP, 502 to 504). Past 2 MiB of waiting pushes, or *--spool-size*, the
oldest go; the last totals of each run stay.

# FILES

_/etc/default/gpu-top_
	Sets *ARGS*, the flags of _gpu-top.service_.

_@DATADIR@/gpu-top/fleet_
	A scrape configuration, rules, their runbook and a Grafana dashboard.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpu-top*(1), *gpu-top-top*(1), *gpu-top-doctor*(1)
