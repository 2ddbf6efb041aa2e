// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim bench: a known number of events, flat out, with the time that firing them took. */
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "../module/gator.h"
#include "client.h"

#define MAX_CPUS 8
#define MAX_PROCESSES 4096
#define BLOCK_JOBS 16384 /* a longer stream is this many over and over */
#define EVENTS_PER_JOB_WITH_SYSGRAPH 12

enum message {
	ARRIVE,
	SUBMIT,
	COMPLETE,
	POST,
	ACTIVE,
	INACTIVE,
};

struct bench {
	uint64_t events, processes, cpus, gpus, seed;
	bool status, irq, sysgraph, shallow;
	int pids[MAX_PROCESSES];
};

struct atom {
	unsigned int process;
	unsigned int id;
};

/* One CPU's stream. CPUs that share a GPU have slots of their own, so each slot stays in order. */
struct stream {
	const struct bench *bench;
	pthread_t thread;
	unsigned int cpu, gpu;
	unsigned int slots[GPUSIM_SLOTS], slot_count;
	int player, main_event, sysgraph, sysgraph_gpu, error;
	uint64_t share, seed;
	struct gpusim_event *events;
	size_t count;
	struct atom held[GPUSIM_SLOTS][2];
	unsigned int depth[GPUSIM_SLOTS], atoms_made;
	uint64_t runs[MAX_PROCESSES][GPUSIM_SLOTS];
	struct gpusim_play total;
};

#define ADD(stream, event, ...)                \
	((stream)->events[(stream)->count++] = \
		 (struct gpusim_event){ .index = (stream)->event, .values = { __VA_ARGS__ } })

static void add_slot_states(struct stream *stream)
{
	for (unsigned int slot = 0; slot < GPUSIM_SLOTS; slot++)
		if (!stream->depth[slot] || slot != 2)
			ADD(stream, sysgraph, stream->depth[slot] ? ACTIVE : INACTIVE, 0, slot);
}

static void add_start(struct stream *stream, unsigned int slot, unsigned int process)
{
	struct atom atom = { process, stream->atoms_made++ % 255 + 1 };
	int pid = stream->bench->pids[process];

	stream->held[slot][stream->depth[slot]++] = atom;
	if (stream->bench->sysgraph)
		ADD(stream, sysgraph, ARRIVE, process, atom.id);
	ADD(stream, main_event, stream->gpu, JOB_START(slot), pid, pid, atom.id);
	if (!stream->bench->sysgraph)
		return;
	ADD(stream, sysgraph_gpu, SUBMIT, process, atom.id, slot);
	add_slot_states(stream);
}

static void add_stop(struct stream *stream, unsigned int slot)
{
	struct atom atom = stream->held[slot][0];

	stream->held[slot][0] = stream->held[slot][1];
	stream->depth[slot]--;
	if (stream->bench->sysgraph)
		add_slot_states(stream);
	ADD(stream, main_event, stream->gpu, JOB_STOP(slot));
	if (!stream->bench->sysgraph)
		return;
	ADD(stream, sysgraph_gpu, COMPLETE, atom.process, atom.id, slot);
	ADD(stream, sysgraph, POST, atom.process, atom.id);
}

/* A random walk of each slot between empty and two deep, which ends with all of them empty. */
static int fire_jobs(struct stream *stream, uint64_t jobs, uint32_t repeats)
{
	uint64_t started = 0, stopped = 0;

	stream->count = 0;
	while (stopped < jobs) {
		unsigned int slot = stream->slots[random_in(
			&stream->seed, (struct range){ 0, stream->slot_count - 1 })];
		unsigned int depth = stream->depth[slot];

		if (started < jobs &&
		    (!depth || (depth == 1 && !stream->bench->shallow &&
				random_in(&stream->seed, (struct range){ 0, 1 })))) {
			unsigned int process = random_in(
				&stream->seed, (struct range){ 0, stream->bench->processes - 1 });

			add_start(stream, slot, process);
			stream->runs[process][slot] += repeats;
			started++;
		} else if (depth) {
			add_stop(stream, slot);
			stopped++;
		}
	}
	return player_fire(stream->player, stream->events, stream->count, repeats, &stream->total);
}

static int fire_stream(struct stream *stream)
{
	uint64_t jobs = stream->share / 2;
	int error;

	if (stream->bench->status) {
		ADD(stream, main_event, stream->gpu, DOMAIN_L2, 1);
		ADD(stream, main_event, stream->gpu, DOMAIN_SHADER, SHADER_CORES);
		ADD(stream, main_event, stream->gpu, DOMAIN_TILER, 1);
		error = player_fire(stream->player, stream->events, 3, stream->share / 3,
				    &stream->total);
		return error ? error :
			       player_fire(stream->player, stream->events, stream->share % 3, 1,
					   &stream->total);
	}
	error = jobs < BLOCK_JOBS ? 0 : fire_jobs(stream, BLOCK_JOBS, jobs / BLOCK_JOBS);
	return error ? error : fire_jobs(stream, jobs % BLOCK_JOBS, 1);
}

static void *run_stream(void *argument)
{
	struct stream *stream = argument;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(stream->cpu, &cpus);
	stream->events =
		malloc(sizeof(*stream->events) * BLOCK_JOBS * EVENTS_PER_JOB_WITH_SYSGRAPH);
	if (!stream->events || sched_setaffinity(0, sizeof(cpus), &cpus))
		stream->error = complain(-errno, "CPU %u", stream->cpu);
	else
		stream->error = fire_stream(stream);
	free(stream->events);
	return NULL;
}

static int prepare_stream(struct stream *stream, const struct bench *bench, unsigned int cpu)
{
	uint64_t sharers = (bench->cpus - cpu % bench->gpus + bench->gpus - 1) / bench->gpus;

	stream->bench = bench;
	stream->cpu = cpu;
	stream->gpu = cpu % bench->gpus;
	stream->seed = bench->seed + cpu;
	stream->share = bench->events / bench->cpus;
	stream->total.pace = bench->irq ? GPUSIM_FLAT_OUT_IRQ : GPUSIM_FLAT_OUT;
	for (uint64_t slot = cpu / bench->gpus; slot < GPUSIM_SLOTS; slot += sharers)
		stream->slots[stream->slot_count++] = slot;
	stream->player = player_open(stream->gpu);
	if (stream->player < 0)
		return stream->player;
	stream->main_event = player_find(stream->player,
					 bench->status ? "mali_pm_status" : "mali_job_slots_event");
	stream->sysgraph = player_find(stream->player, "sysgraph");
	stream->sysgraph_gpu = player_find(stream->player, "sysgraph_gpu");
	if (stream->main_event < 0 || (bench->sysgraph && stream->sysgraph < 0))
		return complain(-ENOENT, "this module lacks the events to fire");
	return 0;
}

static void print_result(const struct bench *bench, const struct stream *streams)
{
	uint64_t fired = 0, elapsed_ns = 0;
	const char *comma = "";

	printf("{\"runs\": [");
	for (const struct stream *stream = streams; stream < streams + bench->cpus; stream++) {
		fired += stream->total.fired;
		elapsed_ns += stream->total.elapsed_ns;
		for (uint64_t i = 0; i < bench->processes * GPUSIM_SLOTS; i++) {
			uint64_t process = i / GPUSIM_SLOTS, slot = i % GPUSIM_SLOTS;

			if (!stream->runs[process][slot])
				continue;
			printf("%s{\"gpu\": %u, \"slot\": %" PRIu64
			       ", \"pid\": %d, \"count\": %" PRIu64 "}",
			       comma, stream->gpu, slot, bench->pids[process],
			       stream->runs[process][slot]);
			comma = ", ";
		}
	}
	printf("], \"events\": %" PRIu64 ", \"elapsed_ns\": %" PRIu64 "}\n", fired, elapsed_ns);
}

static int run_streams(const struct bench *bench, struct stream *streams)
{
	unsigned int started = 0;
	int error = 0;

	for (unsigned int cpu = 0; cpu < bench->cpus && !error; cpu++)
		error = prepare_stream(&streams[cpu], bench, cpu);
	while (!error && started < bench->cpus) {
		error = -pthread_create(&streams[started].thread, NULL, run_stream,
					&streams[started]);
		started += !error;
	}
	while (started--) {
		pthread_join(streams[started].thread, NULL);
		error = error ? error : streams[started].error;
	}
	if (!error)
		print_result(bench, streams);
	return error;
}

static int parse_bench(struct bench *bench, char **words)
{
	const struct setting settings[] = {
		{ "events", SETTING_NUMBER, &bench->events },
		{ "processes", SETTING_NUMBER, &bench->processes },
		{ "cpus", SETTING_NUMBER, &bench->cpus },
		{ "gpus", SETTING_NUMBER, &bench->gpus },
		{ "seed", SETTING_NUMBER, &bench->seed },
		{ "irq", SETTING_FLAG, &bench->irq },
		{ "sysgraph", SETTING_FLAG, &bench->sysgraph },
		{ "shallow", SETTING_FLAG, &bench->shallow },
	};

	bench->status = words[0] && !strcmp(words[0], "status");
	if (!bench->status && (!words[0] || strcmp(words[0], "jobs") != 0))
		return complain(-EINVAL, "bench needs \"jobs\" or \"status\"");
	if (settings_parse(settings, LENGTH(settings), words + 1) < 0)
		return -EINVAL;
	if (!bench->processes || bench->processes > MAX_PROCESSES)
		return complain(-EINVAL, "processes is 1 to %d", MAX_PROCESSES);
	if (!bench->gpus || bench->cpus < bench->gpus || bench->cpus > MAX_CPUS ||
	    bench->cpus > bench->gpus * GPUSIM_SLOTS)
		return complain(-EINVAL, "cpus is 1 to 3 for each GPU, and %d at most", MAX_CPUS);
	if (bench->events % (2 * bench->cpus))
		return complain(-EINVAL, "events must give each CPU an even number");
	if (bench->sysgraph && bench->cpus > 1)
		return complain(-EINVAL, "sysgraph speaks for all slots, so it needs cpus=1");
	return 0;
}

int bench_command(char **words)
{
	static struct bench bench = { .events = 100000, .processes = 8, .cpus = 1, .gpus = 1 };
	static struct stream streams[MAX_CPUS];
	uint64_t forked = 0;
	int error = parse_bench(&bench, words);

	/* The jobs' owners are real processes, which only wait. */
	while (!error && !bench.status && forked < bench.processes) {
		char name[32];
		int pid;

		snprintf(name, sizeof(name), "bench-%" PRIu64, forked);
		pid = fork_named(name);
		if (!pid)
			_exit(pause());
		if (pid < 0)
			error = pid;
		else
			bench.pids[forked++] = pid;
	}
	/* Let each take its name before its first job. */
	sleep_until(now_ns() + NS_PER_SECOND / 100);
	if (!error)
		error = run_streams(&bench, streams);
	while (forked--)
		kill(bench.pids[forked], SIGKILL);
	wait_for(-1);
	return error;
}
