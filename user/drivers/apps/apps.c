// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Not a GPU driver: it probes the libraries that apps present through, and follows their threads. */
#include <bpf/libbpf.h>
#include <string.h>
#include <sys/syscall.h>

#include "apps/state.h"
#include "drivers/apps/compositors.h"
#include "drivers/apps/libraries.h"
#include "drivers/common/common.h"
#include "kernel/kernel.h"
#include "util/files.h"
#include "util/text.h"

#include "apps/threads.skel.h"
#include "apps/timed.skel.h"
#include "apps/untimed.skel.h"

#define SWEEP_NS (5 * NS_PER_S)

static const struct source_def sources[] = {
	[APPS_PRESENTS] = { "uprobes.apps", "CONFIG_UPROBE_EVENTS", .auxiliary = true },
	[APPS_THREADS] = { "threads.cpu", .auxiliary = true },
};

static const struct probe present_probes[] = {
	{ "on_swap", PROBE_UPROBE, "a swap of EGL or GLX" },
	{ "on_queue_buffer", PROBE_UPROBE, "queueBuffer" },
	{ "on_present", PROBE_UPROBE, "a Vulkan driver's present" },
	{ "on_layer_present", PROBE_UPROBE, "a Vulkan layer's present" },
	{ "on_device_queue", PROBE_UPROBE, "vkGetDeviceQueue" },
	{ "on_request", PROBE_UPROBE, "Wayland's requests" },
	{ "on_old_request", PROBE_UPROBE, "Wayland's requests" },
};

static const struct probe thread_probes[] = {
	{ "on_switch", PROBE_RAW, "sched_switch", APPS_THREADS },
	{ "on_waking", PROBE_RAW, "sched_waking", APPS_THREADS },
	{ "on_system_call", PROBE_RAW, "sys_enter", APPS_THREADS, true },
	{ "on_fence_wait", PROBE_RAW, "dma_fence_wait_start", APPS_THREADS, true },
	{ "on_fence_wait_end", PROBE_RAW, "dma_fence_wait_end", APPS_THREADS, true },
	{ "on_fence_signal", PROBE_RAW, "dma_fence_signaled", APPS_THREADS, true },
};

static const char *const task_types[] = { "task_struct", NULL };

static const struct probe_object objects[] = {
	{ timed_bpf__elf_bytes, task_types, LIST(present_probes), .on_demand = true },
	{ untimed_bpf__elf_bytes, NULL, LIST(present_probes), .on_demand = true },
	{ threads_bpf__elf_bytes, task_types, LIST(thread_probes), .on_demand = true },
};

struct apps_private {
	struct libraries libraries;
	struct mapping_watch watch;
	bool has_uprobes;
	u64 swept_ns;
	struct bpf_link *thread_links[ARRAY_SIZE(thread_probes)];
};

static void see_new_mapping(void *context, const struct mapping *mapping)
{
	struct driver_run *run = context;
	struct apps_private *own = run->private;

	compositors_see_mapping(run, mapping);
	if (own->has_uprobes)
		libraries_see(&own->libraries, mapping);
}

/* An app that already runs has made its Vulkan device unseen. */
static void see_old_mapping(void *context, const struct mapping *mapping)
{
	struct driver_run *run = context;
	struct apps_private *own = run->private;

	see_new_mapping(run, mapping);
	if (own->has_uprobes && !strncmp(mapping_name(mapping), "libvulkan.so", 12))
		libraries_see_vulkan(&own->libraries, mapping->pid, 0);
}

/* By our own numbers, which are the kernel's unless we are a 32-bit program on a 64-bit one. */
static void name_system_calls(struct apps_state *state)
{
	static const struct {
		unsigned int number;
		enum cpu_state state;
	} calls[] = {
		{ SYS_futex, CPU_LOCK },       { SYS_flock, CPU_LOCK },
		{ SYS_nanosleep, CPU_SLEEP },  { SYS_clock_nanosleep, CPU_SLEEP },
		{ SYS_ppoll, CPU_POLL },       { SYS_pselect6, CPU_POLL },
		{ SYS_epoll_pwait, CPU_POLL },
#ifdef SYS_futex_waitv
		{ SYS_futex_waitv, CPU_LOCK }, { SYS_epoll_pwait2, CPU_POLL },
#endif
#ifdef SYS_poll
		{ SYS_poll, CPU_POLL },	       { SYS_epoll_wait, CPU_POLL },
#endif
#ifdef SYS_select
		{ SYS_select, CPU_POLL },
#endif
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		state->call_states[calls[i].number % MAX_SYSTEM_CALLS] = calls[i].state;
}

static void source_start(struct source *source)
{
	source->state = SOURCE_SILENT;
	text_copy(source->feed, sizeof(source->feed), "bpf");
}

static void follow_threads(struct driver_run *run)
{
	struct source *source = &run->sources[APPS_THREADS];
	struct apps_private *own = run->private;

	if (sizeof(long) == 8 || !strncmp(run->kernel->machine, "armv7", 5))
		name_system_calls(run->state);
	for (size_t i = 0; i < ARRAY_SIZE(thread_probes); i++) {
		struct source why = { 0 };

		own->thread_links[i] =
			run->prober->attach(run->prober, thread_probes[i].program, NULL, 0, &why);
		if (!own->thread_links[i] && !thread_probes[i].optional) {
			source_explain(source, why.code, why.remedy, "%s", why.why);
			return;
		}
	}
	source_start(source);
	apps_of(run->model)->follows_threads = true;
}

static void apps_setup(struct driver_run *run)
{
	struct apps_private *own = run->private;
	int fd;

	if (!run->prober)
		return;
	own->libraries.run = run;
	own->has_uprobes = files_exist("/sys/bus/event_source/devices/uprobe/type");
	fd = own->has_uprobes ? mapping_watch_open(&own->watch, see_new_mapping, run) : 0;
	if (fd < 0)
		source_explain(&own->libraries.trouble, "no-mappings", "",
			       "libraries that are loaded from now on go unseen: %s",
			       strerror(-fd));
	else
		run->prober->wake_fd = fd;
	mappings_of_all(see_old_mapping, run);
	if (apps_of(run->model)->wants_threads)
		follow_threads(run);
}

static void apps_poll(struct driver_run *run, u64 now_ns)
{
	struct apps_private *own = run->private;

	if (!run->prober || run->stopped)
		return;
	mapping_watch_read(&own->watch);
	if (now_ns >= own->swept_ns + SWEEP_NS) {
		own->swept_ns = now_ns;
		if (libraries_find_orphans(&own->libraries) || own->watch.lost) {
			own->watch.lost = false;
			mappings_of_all(see_old_mapping, run);
			libraries_drop_orphans(&own->libraries);
		}
	}
	if (own->libraries.links)
		source_start(&run->sources[APPS_PRESENTS]);
}

static void apps_on_record(struct driver_run *run, const void *record, size_t size)
{
	const struct vulkan_device *device = record;
	struct apps_private *own = run->private;

	if (!run->prober)
		return;
	if (size < sizeof(*device))
		compositors_see_presenter(run, (u32)((const u64 *)record)[1]);
	else if (run->kernel->initial_pid_namespace && device->table && !run->stopped)
		libraries_see_vulkan(&own->libraries, (u32)device->pid, device->table);
}

static void explain_presents(const struct driver_run *run, struct source *source)
{
	const struct apps_private *own = run->private;
	const struct source *trouble = &own->libraries.trouble;

	if (!own->has_uprobes)
		source_explain(
			source, "no-uprobes", "build the kernel with CONFIG_UPROBE_EVENTS",
			"this kernel has no uprobes, so only apps that commit to KMS are seen");
	else if (trouble->why[0])
		source_explain(source, trouble->code, trouble->remedy, "%s", trouble->why);
	else if (source->state == SOURCE_SILENT)
		source_explain(source, "silent", "", "no app has presented a frame yet");
	else if (source->state == SOURCE_MISSING)
		driver_withdraw(source, "no-apps",
				"no process uses EGL, GLX, Vulkan or Wayland yet");
	if (!run->kernel->initial_pid_namespace && !source->absent)
		source_explain_more(
			source, "pid-namespace",
			"share the host's pids, as with docker run --pid=host",
			"libraries that only processes outside this pid namespace use go unseen");
}

static void apps_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!run->kernel)
		driver_withdraw(source, "not-in-trace", "it takes a live kernel");
	else if (number == APPS_THREADS && !apps_of(run->model)->wants_threads)
		driver_withdraw(source, "not-asked", "--cpu-detail turns it on");
	else if (!run->prober)
		source_explain(source, "needs-bpf", "use the BPF feed",
			       "no tracepoint tells an app's frames");
	else if (number == APPS_PRESENTS)
		explain_presents(run, source);
}

static void apps_close(struct driver_run *run)
{
	struct apps_private *own = run->private;

	for (size_t i = 0; i < ARRAY_SIZE(own->thread_links); i++)
		bpf_link__destroy(own->thread_links[i]);
	libraries_close(&own->libraries);
	mapping_watch_close(&own->watch);
}

static bool apps_present(const struct kernel *kernel)
{
	return true;
}

const struct driver apps_driver = {
	"apps",
	LIST(sources),
	.objects = objects,
	.object_count = ARRAY_SIZE(objects),
	.state_size = sizeof(struct apps_state),
	.private_size = sizeof(struct apps_private),
	.record_tag = NEW_PRESENTER_TAG,
	.present = apps_present,
	.setup = apps_setup,
	.poll = apps_poll,
	.on_record = apps_on_record,
	.explain = apps_explain,
	.close = apps_close,
};
