// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Makes, sets up and removes a trace buffer. */
#include "feeds/tracefs/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tracefs.h>
#include <unistd.h>

#include "input/trace_line.h"
#include "feeds/tracefs/undo.h"
#include "util/clock.h"
#include "util/signals.h"

#define DEFAULT_BUFFER_KB "2048" /* for each CPU */
#define PAUSE_NS (100 * NS_PER_MS)
#define BUSY_PAUSE_NS (10 * NS_PER_MS)
#define BUSY_EVENTS 1000
#define LOCK_TRIES 200
#define LOCK_PAUSE_US 10000

struct tracefs_buffer {
	struct tracefs_instance *instance;
	struct tracefs_undo undo;  /* for the global buffer */
	char folder[PATH_MAX / 2]; /* of our instance; empty for the global buffer */
	int hold_fd;
	bool monotonic;
	bool overrun_noted;
};

char *tracefs_buffer_read(struct tracefs_buffer *buffer, const char *file)
{
	return tracefs_instance_file_read(buffer->instance, file, NULL);
}

int tracefs_buffer_open_file(struct tracefs_buffer *buffer, const char *file)
{
	int fd = tracefs_instance_file_open(buffer->instance, file,
					    O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int tracefs_buffer_set(struct tracefs_buffer *buffer, const char *file, const char *value)
{
	int error = 0;

	if (!tracefs_file_exists(buffer->instance, file))
		return -ENOENT;
	if (!buffer->folder[0])
		error = tracefs_undo_remember(&buffer->undo, buffer->instance, file);
	if (!error && tracefs_instance_file_write(buffer->instance, file, value) < 0)
		error = -errno ?: -EIO;
	return error;
}

static int set_event(struct tracefs_buffer *buffer, const char *system, const char *name, bool on)
{
	char file[UNDO_FILE_SIZE];

	snprintf(file, sizeof(file), "events/%s/%s/enable", system, name);
	return tracefs_buffer_set(buffer, file, on ? "1" : "0");
}

int tracefs_buffer_enable(struct tracefs_buffer *buffer, const char *system, const char *name,
			  const char *filter)
{
	char file[UNDO_FILE_SIZE];

	/* The global buffer's filters could not be put back. */
	snprintf(file, sizeof(file), "events/%s/%s/filter", system, name);
	if (filter && buffer->folder[0])
		tracefs_buffer_set(buffer, file, filter);
	return set_event(buffer, system, name, true);
}

int tracefs_buffer_start(struct tracefs_buffer *buffer)
{
	return tracefs_buffer_set(buffer, "tracing_on", "1");
}

/* What follows `key` in a CPU's statistics, in `value`. */
static bool read_statistic(struct tracefs_buffer *buffer, unsigned int cpu, const char *key,
			   char value[32])
{
	char file[48], *text, *at;

	snprintf(file, sizeof(file), "per_cpu/cpu%u/stats", cpu);
	text = tracefs_buffer_read(buffer, file);
	at = text ? strstr(text, key) : NULL;
	if (at) {
		at += strlen(key);
		snprintf(value, 32, "%s", at + strspn(at, " "));
	}
	free(text);
	return at;
}

u64 tracefs_buffer_overruns(struct tracefs_buffer *buffer, unsigned int cpu)
{
	char value[32];

	return read_statistic(buffer, cpu, "\noverrun:", value) ? strtoull(value, NULL, 10) : 0;
}

u64 tracefs_buffer_now_ns(struct tracefs_buffer *buffer)
{
	char value[32];
	u64 now_ns = 0;

	if (buffer->monotonic)
		return clock_monotonic_ns();
	if (read_statistic(buffer, 0, "now ts:", value))
		trace_line_seconds(value, &now_ns);
	return now_ns;
}

bool tracefs_buffer_is_monotonic(const struct tracefs_buffer *buffer)
{
	return buffer->monotonic;
}

void tracefs_buffer_note_overrun(struct tracefs_buffer *buffer)
{
	if (!buffer->overrun_noted)
		log_note(
			"the trace buffer overran, and events were lost; set GPU_TOP_BUFFER_KB above its usual " DEFAULT_BUFFER_KB
			" for a larger one");
	buffer->overrun_noted = true;
}

/* Reading on a timer spares the GPU's interrupt handler from waking us. */
bool tracefs_buffer_pause(u64 at_most_ns, u64 events_read, int wake_fd)
{
	u64 pause_ns = events_read > BUSY_EVENTS ? BUSY_PAUSE_NS : PAUSE_NS;

	return signals_sleep(wake_fd, earlier_of(pause_ns, at_most_ns));
}

/* While this is open, no other gpu-top is between making an instance and holding it. */
static DIR *lock_instances(const struct kernel *kernel)
{
	char path[PATH_MAX];
	DIR *instances;

	snprintf(path, sizeof(path), "%s/instances", kernel->tracefs);
	instances = opendir(path);
	for (int i = 0; instances && i < LOCK_TRIES && flock(dirfd(instances), LOCK_EX | LOCK_NB);
	     i++)
		usleep(LOCK_PAUSE_US);
	return instances;
}

/* The kernel refuses to remove an instance that is held open, whichever pid namespace holds it. */
static void reap(DIR *instances)
{
	const struct dirent *entry;

	while ((entry = readdir(instances)))
		if (!strncmp(entry->d_name, INSTANCE_PREFIX, strlen(INSTANCE_PREFIX)) &&
		    !unlinkat(dirfd(instances), entry->d_name, AT_REMOVEDIR))
			rewinddir(instances);
}

void tracefs_buffer_reap(const struct kernel *kernel)
{
	DIR *instances = kernel->tracefs[0] ? lock_instances(kernel) : NULL;

	if (!instances)
		return;
	reap(instances);
	closedir(instances);
}

static int hold_instance(struct tracefs_buffer *buffer, const struct kernel *kernel,
			 const char *name)
{
	snprintf(buffer->folder, sizeof(buffer->folder), "%s/instances/%s", kernel->tracefs, name);
	buffer->instance = tracefs_instance_alloc(kernel->tracefs, name);
	if (!buffer->instance)
		return -ENOMEM;
	/* Closing this file, as SIGKILL does too, gives the buffer's memory back. */
	buffer->hold_fd =
		tracefs_instance_file_open(buffer->instance, "free_buffer", O_WRONLY | O_CLOEXEC);
	if (buffer->hold_fd < 0)
		return -errno;
	tracefs_buffer_set(buffer, "options/disable_on_free", "1");
	return 0;
}

static int make_instance(struct tracefs_buffer *buffer, const struct kernel *kernel)
{
	DIR *instances = lock_instances(kernel);
	char name[48];
	int error;

	if (!instances)
		return -errno;
	reap(instances);
	snprintf(name, sizeof(name), INSTANCE_PREFIX "%d-%llx", getpid(),
		 clock_monotonic_ns() & 0xffffff);
	error = mkdirat(dirfd(instances), name, 0750) ? -errno :
							hold_instance(buffer, kernel, name);
	closedir(instances);
	return error;
}

static bool reads_as(struct tracefs_buffer *buffer, const char *file, const char *value)
{
	char *text = tracefs_buffer_read(buffer, file);
	bool same = !strcmp(text ?: "", value);

	free(text);
	return same;
}

/* A tracer that has stopped may have left its events on. */
static int silence_events(struct tracefs_buffer *buffer)
{
	char *list = tracefs_buffer_read(buffer, "set_event"), *rest = list;
	int error = 0;

	while (!error && rest && *rest) {
		char *name = strsep(&rest, "\n");
		const char *system = strsep(&name, ":");

		error = name ? set_event(buffer, system, name, false) : 0;
	}
	free(list);
	return error;
}

static int borrow_global(struct tracefs_buffer *buffer, const struct kernel *kernel)
{
	buffer->instance = tracefs_instance_alloc(kernel->tracefs, NULL);
	if (!buffer->instance)
		return -ENOMEM;
	if (!reads_as(buffer, "current_tracer", "nop\n") ||
	    (reads_as(buffer, "tracing_on", "1\n") && !reads_as(buffer, "set_event", "")))
		return -EBUSY;
	return tracefs_undo_start(&buffer->undo, buffer->instance) ?: silence_events(buffer);
}

static int configure(struct tracefs_buffer *buffer)
{
	char *clocks = tracefs_buffer_read(buffer, "trace_clock");
	const char *size_kb = getenv("GPU_TOP_BUFFER_KB");
	int error;

	/* Before Linux 3.17 there is no mono, and global is the clock that CPUs agree on. */
	buffer->monotonic = clocks && strstr(clocks, "mono");
	free(clocks);
	error = tracefs_buffer_set(buffer, "trace_clock", buffer->monotonic ? "mono" : "global");
	if (error)
		return error;
	if (tracefs_buffer_set(buffer, "buffer_size_kb", size_kb ?: DEFAULT_BUFFER_KB) && size_kb)
		log_note(
			"the kernel refuses GPU_TOP_BUFFER_KB=%s: give the KiB for each CPU, such as 8192",
			size_kb);
	/* An instance starts with the global options. */
	tracefs_buffer_set(buffer, "options/overwrite", "1");
	tracefs_buffer_set(buffer, "options/stacktrace", "0");
	tracefs_buffer_set(buffer, "options/userstacktrace", "0");
	error = tracefs_buffer_set(buffer, "tracing_on", "0");
	return error ?: tracefs_buffer_now_ns(buffer) ? 0 : -ENOTSUP;
}

int tracefs_buffer_explain(const struct kernel *kernel, int error, struct source *obstacle)
{
	if (error == -EACCES || error == -EPERM)
		kernel_explain_denial(kernel, ACCESS_TRACEFS_WRITE, obstacle);
	else if (error == -EROFS)
		source_explain(obstacle, "no-permission",
			       "mount it for writing: mount -o remount,rw /sys/kernel/tracing",
			       "tracefs is mounted read-only");
	else if (error == -EBUSY)
		source_explain(
			obstacle, "buffer-in-use",
			"stop it; if it has ended, write 0 to tracing_on and nop to current_tracer",
			"another tracer is using this kernel's only trace buffer");
	else if (!kernel_explain_lockdown(ACCESS_TRACEFS_WRITE, obstacle))
		source_explain(
			obstacle, "tracefs-failed",
			"capture with the lines from `gpu-top doctor --recipe`, and use --from",
			"cannot set up a trace buffer in %s: %s", kernel->tracefs,
			strerror(-error));
	return -ENODEV;
}

int tracefs_buffer_open(const struct kernel *kernel, bool may_use_global, struct source *obstacle,
			struct tracefs_buffer **result)
{
	struct tracefs_buffer *buffer;
	bool no_instances;
	int error;

	if (!kernel->tracefs[0]) {
		*obstacle = kernel->no_tracefs;
		/* Leave to read would only lead to the next refusal. */
		if (!strcmp(obstacle->code, "no-permission"))
			kernel_explain_denial(kernel, ACCESS_TRACEFS_WRITE, obstacle);
		return -ENODEV;
	}
	buffer = calloc(1, sizeof(*buffer));
	if (!buffer)
		return -ENOMEM;
	buffer->hold_fd = -1;
	error = make_instance(buffer, kernel);
	no_instances = !buffer->folder[0] && (error == -ENOENT || error == -ENOTDIR);
	if (no_instances && may_use_global)
		error = borrow_global(buffer, kernel);
	error = error ?: configure(buffer);
	if (!error) {
		*result = buffer;
		return 0;
	}
	if (no_instances && !may_use_global)
		source_explain(
			obstacle, "no-instances",
			"add --global-trace-buffer to use it: what it holds is lost, and its settings are put back",
			"this kernel has no trace instances, only the one buffer that all tracers share");
	else
		tracefs_buffer_explain(kernel, error, obstacle);
	tracefs_buffer_close(buffer);
	return -ENODEV;
}

void tracefs_buffer_close(struct tracefs_buffer *buffer)
{
	if (!buffer)
		return;
	if (buffer->hold_fd >= 0)
		close(buffer->hold_fd);
	if (buffer->folder[0] && rmdir(buffer->folder) && errno != ENOENT) {
		log_note("cannot remove %s: %s; the next start will", buffer->folder,
			 strerror(errno));
		tracefs_buffer_set(buffer, "events/enable", "0");
	}
	tracefs_undo_finish(&buffer->undo);
	if (buffer->instance)
		tracefs_instance_free(buffer->instance);
	free(buffer);
}
