// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim load: real processes that submit jobs to a script. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "client.h"

#define MAX_LOADS 32
#define UNSET UINT64_MAX

struct load {
	const char *name;
	const char *priority_name;
	int priority;
	uint64_t gpu, slot, depth, count, burst, seed, uid, clients, rounds;
	uint64_t fault_every, fault_pages, fail_every, fatal_every, spike_every, tiles;
	uint64_t period_ns, for_ns, delay_ns, fault_ns, spike_ns, quit_ns, linger_ns;
	struct range job_ns;
	bool stubborn, hang, thread;
};

static int parse_load(struct load *load, char **words)
{
	static const char *const priorities[] = { "low", "medium", "high" };
	const struct setting settings[] = {
		{ "name", SETTING_TEXT, &load->name },
		{ "priority", SETTING_TEXT, &load->priority_name },
		{ "gpu", SETTING_NUMBER, &load->gpu },
		{ "slot", SETTING_NUMBER, &load->slot },
		{ "job", SETTING_RANGE, &load->job_ns },
		{ "tiles", SETTING_NUMBER, &load->tiles },
		{ "seed", SETTING_NUMBER, &load->seed },
		{ "depth", SETTING_NUMBER, &load->depth },
		{ "count", SETTING_NUMBER, &load->count },
		{ "for", SETTING_DURATION, &load->for_ns },
		{ "period", SETTING_DURATION, &load->period_ns },
		{ "burst", SETTING_NUMBER, &load->burst },
		{ "delay", SETTING_DURATION, &load->delay_ns },
		{ "spike", SETTING_DURATION, &load->spike_ns },
		{ "spike-every", SETTING_NUMBER, &load->spike_every },
		{ "fault", SETTING_DURATION, &load->fault_ns },
		{ "fault-every", SETTING_NUMBER, &load->fault_every },
		{ "fault-pages", SETTING_NUMBER, &load->fault_pages },
		{ "fail-every", SETTING_NUMBER, &load->fail_every },
		{ "fatal-every", SETTING_NUMBER, &load->fatal_every },
		{ "stubborn", SETTING_FLAG, &load->stubborn },
		{ "hang", SETTING_FLAG, &load->hang },
		{ "quit", SETTING_DURATION, &load->quit_ns },
		{ "linger", SETTING_DURATION, &load->linger_ns },
		{ "uid", SETTING_NUMBER, &load->uid },
		{ "thread", SETTING_FLAG, &load->thread },
		{ "clients", SETTING_NUMBER, &load->clients },
		{ "rounds", SETTING_NUMBER, &load->rounds },
	};
	int taken;

	*load = (struct load){ .name = "client",
			       .priority_name = "medium",
			       .job_ns = { 1000000, 1000000 },
			       .depth = 1,
			       .count = UNSET,
			       .burst = 1,
			       .seed = 1,
			       .fault_every = 1,
			       .fault_pages = 32,
			       .uid = UNSET,
			       .clients = 1,
			       .rounds = 1 };
	taken = settings_parse(settings, LENGTH(settings), words);
	if (taken < 0)
		return taken;
	if (load->count == UNSET && !load->for_ns)
		load->count = 1;
	if (!load->depth || load->depth > GPUSIM_MAX_JOBS || !load->burst)
		return complain(-EINVAL, "depth is 1 to %d, and burst 1 or more", GPUSIM_MAX_JOBS);
	for (load->priority = GPUSIM_LOW; load->priority <= GPUSIM_HIGH; load->priority++)
		if (!strcmp(load->priority_name, priorities[load->priority - GPUSIM_LOW]))
			return taken;
	return complain(-EINVAL, "priority is low, medium or high");
}

static bool is_turn(uint64_t number, uint64_t every)
{
	return every && number % every == 0;
}

/* Jobs are numbered from 1. */
static struct gpusim_job make_job(struct load *load, uint64_t number)
{
	struct gpusim_job job = {
		.work_ns = random_in(&load->seed, load->job_ns),
		.slot = load->slot,
		.tiles = load->tiles,
		.priority = load->priority,
		.flags = (load->stubborn ? GPUSIM_STUBBORN : 0) | (load->hang ? GPUSIM_HANG : 0),
	};

	if (is_turn(number, load->spike_every))
		job.work_ns = load->spike_ns;
	if (is_turn(number, load->fatal_every))
		job.flags |= GPUSIM_FATAL;
	if (is_turn(number, load->fail_every))
		job.flags |= GPUSIM_FAIL;
	if (load->fault_ns && is_turn(number, load->fault_every)) {
		job.fault_ns = load->fault_ns;
		job.fault_pages = load->fault_pages;
	}
	return job;
}

static int submit_jobs(struct load *load, int context)
{
	uint64_t since_ns = now_ns();
	int error = 0;

	for (uint64_t done = 0; done < load->count && !error; done++) {
		struct gpusim_job job = make_job(load, done + 1);

		error = gpusim_wait(context, load->depth - 1);
		if (load->period_ns)
			sleep_until(since_ns + done / load->burst * load->period_ns);
		if (error || (load->for_ns && now_ns() - since_ns >= load->for_ns))
			break;
		error = gpusim_submit(context, &job);
	}
	return error;
}

/* Returns NULL for success. */
static void *use_gpu(void *argument)
{
	struct load *load = argument;
	int context, error;

	if (load->thread)
		prctl(PR_SET_NAME, "render-thread");
	context = gpusim_open(load->gpu);
	error = context < 0 ? context : submit_jobs(load, context);
	if (!error && load->quit_ns)
		sleep_until(now_ns() + load->quit_ns);
	else if (!error)
		error = gpusim_wait(context, 0);
	if (!error)
		sleep_until(now_ns() + load->linger_ns);
	return error && complain(error, "%s on simulated GPU %d", load->name, (int)load->gpu) ?
		       load :
		       NULL;
}

static int be_client(struct load *load)
{
	pthread_t thread;
	void *failure;

	if (load->uid != UNSET && setuid(load->uid))
		return complain(-errno, "uid=%d", (int)load->uid);
	/* A change of uid clears this. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!load->thread)
		failure = use_gpu(load);
	else if (pthread_create(&thread, NULL, use_gpu, load) || pthread_join(thread, &failure))
		return complain(-EAGAIN, "thread");
	return failure ? -EIO : 0;
}

/* Runs `clients` processes at once, `rounds` times over. */
static int run_load(struct load *load)
{
	int error = 0;

	sleep_until(now_ns() + load->delay_ns);
	for (uint64_t round = 0; round < load->rounds && !error; round++) {
		for (uint64_t client = 0; client < load->clients; client++, load->seed++) {
			int pid = fork_named(load->name);

			if (pid < 0)
				return pid;
			if (!pid)
				_exit(be_client(load) != 0);
		}
		error = wait_for(-1);
	}
	return error;
}

int load_command(char **words)
{
	struct load loads[MAX_LOADS];
	size_t count = 0;

	do {
		int taken = count < MAX_LOADS ? parse_load(&loads[count++], words) :
						complain(-E2BIG, "more than %d loads", MAX_LOADS);

		if (taken < 0)
			return taken;
		words += taken;
	} while (*words++);

	for (size_t i = 0; i < count; i++) {
		int pid = fork_named("gpusim");

		if (pid < 0)
			return pid;
		if (!pid)
			_exit(run_load(&loads[i]) != 0);
	}
	return wait_for(-1);
}
