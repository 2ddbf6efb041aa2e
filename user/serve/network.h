/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The process that talks to the network. It has no privileges, and holds nothing of the kernel's. */
#pragma once

#include "serve/agent.h"
#include "serve/listener.h"
#include "serve/options.h"

struct network {
	pid_t pid;   /* 0 if the options need none */
	int channel; /* -1 likewise */
	struct network_counts *counts;
	char address[LISTENER_NAME_SIZE];
};

/*
 * Call it before anything is attached, so that the process inherits no map or program. On return
 * it has dropped its privileges. Reports its own failure.
 */
int network_start(struct network *network, const struct serve_options *options);

/* Lets it send the last pushes, and waits for its end. Safe after a failed start. */
void network_stop(struct network *network);
