// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Preloaded, it sets a program's wall clock back by the seconds in the file $WALL_CLOCK_BEHIND. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
	int result = (int)syscall(SYS_clock_gettime, clock, now);
	FILE *file =
		clock == CLOCK_REALTIME ? fopen(getenv("WALL_CLOCK_BEHIND") ?: "", "re") : NULL;
	char text[24];

	if (!file)
		return result;
	if (fgets(text, sizeof(text), file))
		now->tv_sec -= strtol(text, NULL, 10);
	fclose(file);
	return result;
}
