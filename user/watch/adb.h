/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Runs a phone's own Perfetto through adb. Nothing is installed, and the phone's shell gets only
 * constant text. Every function reports its own failure.
 */
#pragma once

#include <sys/types.h>

#include "model/types.h"

struct adb {
	char serial[128];
	char name[160]; /* for messages */
	char model[128];
	int sdk;      /* 0 where it is no Android */
	pid_t child;  /* 0 when none runs */
	int lifeline; /* its input: at the end of that, Perfetto is ended; or -1 */
	int messages; /* what it wrote to stderr; or -1 */
};

/* Chooses the phone, by a serial that may be "", and checks that it can record. */
int adb_find(struct adb *adb, const char *serial);

/* Starts Perfetto, and waits for its first bytes. Returns a descriptor of the trace. */
int adb_start(struct adb *adb);

/* Asks Perfetto to write what it holds, and to end. */
void adb_ask_to_stop(struct adb *adb);

void adb_close(struct adb *adb);
