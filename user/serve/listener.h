/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The port that `serve` listens on. */
#pragma once

#define LISTENER_NAME_SIZE 64

/*
 * Binds ADDR:PORT, [ADDR]:PORT or :PORT, and returns the descriptor. `name` gets the address with
 * the port that the kernel chose for 0. Reports its own failure.
 */
int listener_open(const char *address, char name[LISTENER_NAME_SIZE]);
