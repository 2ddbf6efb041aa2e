/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Turns signals into something that poll() can wait for. */
#pragma once

#include <stdbool.h>

/* From here on SIGINT, SIGTERM and SIGHUP ask for a stop, and SIGCHLD wakes the descriptor. */
int signals_catch(void);

bool signals_stop_requested(void);

/* Readable after a signal, until signals_drain(). -1 before signals_catch(). */
int signals_fd(void);
void signals_drain(void);
