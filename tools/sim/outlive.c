// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Submits a job every 20 ms for 7 s, after its main thread has gone: `outlive exit|exec`. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "gpusim.h"

#define JOBS 350

static void *submit(void *unused)
{
	int context = gpusim_open(0);

	for (int i = 0; i < JOBS; i++) {
		if (gpusim_submit(context, &(struct gpusim_job){ .work_ns = 1000000 }))
			exit(1);
		usleep(20000);
	}
	return NULL;
}

static void *run_again(void *program)
{
	execl(program, program, "work", NULL);
	exit(1);
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(how, "work"))
		return !!submit(NULL);
	if (pthread_create(&thread, NULL, strcmp(how, "exec") ? submit : run_again, argv[0]))
		return 1;
	if (!strcmp(how, "exec"))
		pause();
	pthread_exit(NULL);
}
