/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What `record` does, as a script for a device where gpu-top cannot run. */
#pragma once

#include <stdio.h>

/* It needs a POSIX shell with cat, mkdir, rmdir and sleep, and may be given on standard input. */
void record_shell_recipe(FILE *file);
