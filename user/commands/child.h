/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Starts the COMMAND that a session watches, without a shell. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* `user` is a name or a number. */
int child_check_user(const char *user);

/* A program that cannot be run says so, and ends with 126 or 127 as under a shell. */
int child_start(char **command, const char *user, bool keeps_stdout, pid_t *pid);
