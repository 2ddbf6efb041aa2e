// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The BPF feed. The model runs in the kernel, so this only attaches, waits and hands on records. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "feeds/bpf/attach.h"
#include "feeds/bpf/feed.h"
#include "util/clock.h"
#include "util/memory.h"

#define RING_BYTES (64 << 10)
#define TIMELINE_RING_BYTES (4 << 20)
#define RECORDS_AT_A_TIME 1024
/* However often a driver's descriptor is readable, it wakes us only this often. */
#define REST_NS (10 * NS_PER_MS)
#define WHOLE_RING (TIMELINE_RING_BYTES / sizeof(struct span))

struct bpf_feed {
	struct feed feed;
	struct observer *observer;
	struct shared_maps *maps;
	struct ring_buffer *ring;
	size_t records_left;
	struct kernel_types types;
	int tester_fd;
	u64 stopped_ns;
	u64 rested_ns;
	struct attachment *attachments[MAX_DRIVERS]; /* by the list of drivers; made at need */
};

static struct bpf_feed *bpf_of(struct feed *feed)
{
	return (struct bpf_feed *)feed;
}

#define for_each_attachment(attachment, bpf)                                          \
	for (struct attachment **at = (bpf)->attachments, *attachment;                \
	     at < (bpf)->attachments + MAX_DRIVERS && (attachment = *at, true); at++) \
		if (attachment)

static u64 bpf_now_ns(struct feed *feed)
{
	return bpf_of(feed)->stopped_ns ? bpf_of(feed)->stopped_ns : clock_monotonic_ns();
}

static int on_record(void *context, void *record, size_t size)
{
	struct bpf_feed *bpf = context;

	observer_record(bpf->observer, record, size);
	return --bpf->records_left ? 0 : -EAGAIN;
}

/* libbpf reads until the ring is empty, which it never is if a timeline's reader is too slow. */
static void take_records(struct bpf_feed *bpf, size_t most)
{
	u64 now_ns = clock_monotonic_ns();

	bpf->records_left = most;
	ring_buffer__consume(bpf->ring);
	if (bpf->records_left)
		bpf->feed.heard_ns = now_ns;
}

/* The driver that has a descriptor to wait on, or NULL. */
static struct driver_run *waiting_driver(struct bpf_feed *bpf)
{
	for_each_attachment(attachment, bpf)
	{
		if (attachment->prober.wake_fd > 0)
			return attachment->run;
	}
	return NULL;
}

static int bpf_run(struct feed *feed, u64 until_ns, int wake_fd)
{
	struct bpf_feed *bpf = bpf_of(feed);
	struct driver_run *run = waiting_driver(bpf);

	for (u64 now_ns; (now_ns = clock_monotonic_ns()) < until_ns;) {
		bool resting = now_ns < bpf->rested_ns;
		struct pollfd waited[] = { { bpf->maps->records_fd, POLLIN },
					   { wake_fd, POLLIN },
					   { run && !resting ? run->prober->wake_fd : -1,
					     POLLIN } };
		u64 left_ns = (resting ? earlier_of(until_ns, bpf->rested_ns) : until_ns) - now_ns;
		struct timespec left = { (time_t)(left_ns / NS_PER_S), (long)(left_ns % NS_PER_S) };
		int ready = ppoll(waited, ARRAY_SIZE(waited), &left, NULL);

		take_records(bpf, RECORDS_AT_A_TIME);
		if (run && waited[2].revents) {
			run->driver->poll(run, clock_monotonic_ns());
			bpf->rested_ns = clock_monotonic_ns() + REST_NS;
		}
		if (ready < 0 || waited[1].revents)
			return PROGRESS_WOKEN;
		if (observer_is_roused(bpf->observer))
			break;
	}
	return PROGRESS_REACHED;
}

static struct attachment *attachment_for(struct bpf_feed *bpf, const struct driver *driver)
{
	size_t number = 0;

	while (drivers[number] != driver)
		number++;
	if (!bpf->attachments[number])
		bpf->attachments[number] = calloc(1, sizeof(struct attachment));
	if (!bpf->attachments[number])
		return NULL;
	bpf->attachments[number]->driver = driver;
	attachment_find_types(bpf->attachments[number], observer_kernel(bpf->observer),
			      &bpf->types);
	return bpf->attachments[number];
}

static u64 attachment_bytes(const struct attachment *attachment)
{
	return (attachment->pending_fd > 0 ? map_bytes(attachment->pending_fd) : 0) +
	       (attachment->state ? attachment->driver->state_size : 0);
}

static void list_programs(const struct attachment *attachment, json_t *programs)
{
	for (unsigned int i = 0; i < attachment->attempt_count; i++) {
		const struct attempt *attempt = &attachment->attempts[i];

		if (attempt->program_fd && attempt->verified_instructions)
			json_array_append_new(
				programs,
				json_pack("{sssssssI}", "name", attempt->probe->program, "source",
					  attachment->driver->sources[attempt->probe->source].name,
					  "target", attempt->probe->target, "verified_instructions",
					  (json_int_t)attempt->verified_instructions));
	}
}

static void describe(struct bpf_feed *bpf)
{
	json_t *programs = json_array();
	u64 bytes = shared_maps_bytes(bpf->maps);

	for_each_attachment(attachment, bpf)
	{
		bytes += attachment_bytes(attachment);
		list_programs(attachment, programs);
	}
	observer_context(bpf->observer, "bpf_map_bytes", json_integer((json_int_t)bytes));
	if (observer_options(bpf->observer)->list_programs)
		observer_context(bpf->observer, "programs", json_incref(programs));
	json_decref(programs);
}

static void bpf_rescan(struct feed *feed)
{
	struct bpf_feed *bpf = bpf_of(feed);
	struct driver_run *run;
	bool any = false;

	for (unsigned int i = 0; (run = observer_driver(bpf->observer, i)); i++) {
		struct attachment *attachment;
		int error;

		if (!observer_driver_appeared(bpf->observer, run))
			continue;
		any = true;
		attachment = attachment_for(bpf, run->driver);
		error = attachment ? attachment_open(attachment, bpf->observer, run, bpf->maps) :
				     -ENOMEM;
		for (size_t source = 0; error && source < run->driver->source_count; source++)
			source_explain(&run->sources[source], "refused", "",
				       "its BPF map could not be made: %s", strerror(-error));
	}
	kernel_types_release(&bpf->types);
	if (!any)
		return;
	describe(bpf);
	/* libbpf has freed megabytes, which the allocator would keep. */
	malloc_trim(0);
}

/* The kernel skips a program that would interrupt itself, or a map system call. */
static void bpf_account(struct feed *feed)
{
	struct bpf_feed *bpf = bpf_of(feed);

	take_records(bpf, WHOLE_RING);
	if (observer_options(bpf->observer)->list_programs)
		describe(bpf);
	for_each_attachment(attachment, bpf)
	{
		for (unsigned int i = 0; i < attachment->attempt_count; i++) {
			struct attempt *attempt = &attachment->attempts[i];
			struct bpf_prog_info info = { 0 };
			u32 size = sizeof(info);

			/* A program on two targets has its figures with the first. */
			if (!attempt->program_fd || !attempt->verified_instructions ||
			    bpf_obj_get_info_by_fd(attempt->program_fd, &info, &size))
				continue;
			observer_count(bpf->observer,
				       attachment->driver->sources[attempt->probe->source].name,
				       "skipped-by-kernel",
				       info.recursion_misses - attempt->noted_misses);
			attempt->noted_misses = info.recursion_misses;
		}
	}
}

static void bpf_stop(struct feed *feed)
{
	struct bpf_feed *bpf = bpf_of(feed);

	bpf->maps->tables.store->stopped = true;
	/* GPU drivers come after the tasks in the list, and their events matter most. */
	for (int i = MAX_DRIVERS - 1; i >= 0; i--)
		if (bpf->attachments[i])
			attachment_detach(bpf->attachments[i], PROBE_RAW);
	bpf->stopped_ns = clock_monotonic_ns();
	for_each_attachment(attachment, bpf)
	{
		attachment_detach(attachment, PROBE_KPROBE);
		attachment_detach(attachment, PROBE_KRETPROBE);
	}
	/* A program that began before it was detached may still be running on another CPU. */
	usleep(1000);
	take_records(bpf, WHOLE_RING);
}

static void bpf_close(struct feed *feed)
{
	struct bpf_feed *bpf = bpf_of(feed);

	observer_kernel(bpf->observer)->tracepoint_exists = NULL;
	observer_close_drivers(bpf->observer);
	for_each_attachment(attachment, bpf)
	{
		attachment_close(attachment);
		free(attachment);
	}
	ring_buffer__free(bpf->ring);
	kernel_types_release(&bpf->types);
	if (bpf->tester_fd > 0)
		close(bpf->tester_fd);
	free(bpf);
}

static int load_instruction(struct bpf_insn instruction)
{
	const struct bpf_insn code[] = { instruction,
					 { BPF_ALU64 | BPF_MOV | BPF_K },
					 { BPF_JMP | BPF_EXIT } };

	return bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "gputop_tester", "GPL", code,
			     ARRAY_SIZE(code), NULL);
}

/*
 * A program that reads a twelfth argument fits no tracepoint. So attaching it never happens, and
 * the way in which it fails tells whether the tracepoint exists, with no need of tracefs.
 */
static int load_tester(void)
{
	return load_instruction((struct bpf_insn){ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_1,
						   11 * sizeof(u64) });
}

/* libbpf's own probe says yes where the helper exists, and the kernel's BTF does not. */
static bool has_typed_tasks(void)
{
	int fd = load_instruction(
		(struct bpf_insn){ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_task_btf });

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool tracepoint_exists(void *context, const char *name)
{
	int fd = bpf_raw_tracepoint_open(name, ((struct bpf_feed *)context)->tester_fd);

	if (fd >= 0)
		close(fd);
	return fd >= 0 || fd == -EINVAL;
}

static int explain_no_bpf(struct bpf_feed *bpf, int error)
{
	struct source *obstacle = observer_obstacle(bpf->observer);

	if (error == -EPERM || error == -EACCES)
		kernel_explain_denial(observer_kernel(bpf->observer), ACCESS_BPF, obstacle);
	else if (error == -ENOMEM)
		source_explain(obstacle, "no-memory", "raise the memory limit",
			       "the kernel has no 8 MB for its maps");
	else
		source_explain(
			obstacle, "no-bpf",
			"it needs Linux 5.10 or later, with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS",
			"this kernel has no BPF tracing");
	return error;
}

/* The source that tracefs might do better with: BPF failed on it, and serves no other. */
static const struct source *find_failure(struct observer *observer)
{
	const struct source *failure = NULL;
	struct driver_run *run;

	for (unsigned int i = 0; (run = observer_driver(observer, i)); i++) {
		for (size_t n = 0; n < run->driver->source_count; n++) {
			const struct source *source = &run->sources[n];

			if (run->driver->sources[n].auxiliary)
				continue;
			if (source->state != SOURCE_MISSING)
				return NULL;
			if (!strcmp(source->code, "refused") || !strcmp(source->code, "lockdown") ||
			    !strcmp(source->code, "unknown-layout"))
				failure = source;
		}
	}
	return failure;
}

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
}

static int bpf_open(struct bpf_feed *bpf)
{
	const struct observer_options *options = observer_options(bpf->observer);
	struct kernel *kernel = observer_kernel(bpf->observer);
	const struct source *failure;
	int error = kernel_types_check(&bpf->types, observer_obstacle(bpf->observer));

	if (error)
		return error;
	bpf->tester_fd = load_tester();
	if (bpf->tester_fd < 0)
		return explain_no_bpf(bpf, bpf->tester_fd);
	kernel->tracepoint_exists = tracepoint_exists;
	kernel->tracepoint_context = bpf;
	kernel->typed_tasks = has_typed_tasks();
	/* The kernel's BTF comes and goes before the maps are made, so their sizes never add up. */
	for (size_t i = 0; i < driver_count; i++)
		if (drivers[i]->object_count && driver_is_present(drivers[i], kernel))
			attachment_for(bpf, drivers[i]);
	kernel_types_release(&bpf->types);
	memory_unmap_code();
	error = shared_maps_create(options->on_span ? TIMELINE_RING_BYTES : RING_BYTES,
				   options->on_flight, &bpf->maps);
	if (error)
		return explain_no_bpf(bpf, error);
	error = observer_start(bpf->observer, "bpf", &bpf->maps->tables);
	if (error)
		return error;
	bpf->ring = ring_buffer__new(bpf->maps->records_fd, on_record, bpf, NULL);
	if (!bpf->ring)
		return explain_no_bpf(bpf, -errno);
	bpf_rescan(&bpf->feed);
	failure = options->feed ? NULL : find_failure(bpf->observer);
	if (failure)
		source_explain(observer_obstacle(bpf->observer), failure->code, "", "%s: %s",
			       failure->name, failure->why);
	return failure ? -ENOTSUP : 0;
}

int bpf_feed_open(struct observer *observer, struct feed **feed)
{
	static const struct feed_ops ops = { bpf_run,  bpf_now_ns, bpf_rescan,
					     bpf_stop, bpf_close,  bpf_account };
	struct bpf_feed *bpf = calloc(1, sizeof(*bpf));
	struct rlimit limit;
	int error;

	if (!bpf)
		return -ENOMEM;
	*bpf = (struct bpf_feed){ { &ops, "bpf" },
				  observer,
				  .types.path = observer_options(observer)->btf_path };
	libbpf_set_print(getenv("GPU_TOP_DEBUG") ? print_libbpf : NULL);
	/* Before Linux 5.11 maps count as locked memory. libbpf lifts the limit only with CAP_SYS_RESOURCE. */
	if (!getrlimit(RLIMIT_MEMLOCK, &limit))
		setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	error = bpf_open(bpf);
	if (error)
		bpf_close(&bpf->feed);
	else
		*feed = &bpf->feed;
	return error;
}
