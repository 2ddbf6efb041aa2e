/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the exporter says about itself: its build, its device, its sources and its cost. */
#pragma once

#include <sys/types.h>

#include "views/prometheus/encoder.h"

enum request_outcome {
	REQUEST_SERVED,
	REQUEST_REFUSED,
	REQUEST_CUT_OFF,
	REQUEST_OUTCOMES,
};

enum push_outcome {
	PUSH_SENT,
	PUSH_RETRIED,
	PUSH_REJECTED,
	PUSH_DROPPED,
	PUSH_DAMAGED,
	PUSH_OUTCOMES,
};

/* The network process writes these, in memory that the collector shares and takes as numbers. */
struct network_counts {
	unsigned long requests[REQUEST_OUTCOMES];
	unsigned long pushes[PUSH_OUTCOMES];
	unsigned long queued_bytes;
};

struct agent {
	u64 start_unix_ns;
	pid_t network_pid; /* 0 if there is none */
	struct network_counts *counts;
	bool listens;
	bool pushes;
	size_t apps;
	unsigned int max_apps;

	/* Of our BPF programs, which are looked at now and then. */
	u64 bpf_read_at_ns;
	u64 bpf_program_bytes;
	u64 bpf_run_ns;
};

/* `latest` gives the sources and the context. */
void agent_encode(struct agent *agent, const struct snapshot *latest, struct encoder *encoder);

/* Whether one of those series can have this label. */
bool agent_uses_label(const char *key);

/* A name for this device that outlasts a reboot and a change of address. */
void agent_instance(char *out, size_t size);
