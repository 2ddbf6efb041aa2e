// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Opens one BPF object, gives it the shared maps and this kernel's layouts, and loads it. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "feeds/bpf/attach.h"
#include "observer/formats.h"

/* Newer kernels write two lines for each global function, and refuse a program whose log overflows. */
#define LOG_SIZE 16384
#define LOG_STATISTICS 4

/* NULL for a CPU whose registers kernel/kprobe.h does not know. */
static const struct probe_config *registers_of(const char *machine)
{
	/* `linux32` makes a 64-bit kernel give its 32-bit name to a program of any width. */
	static const struct {
		const char *pattern;
		bool if_wide;
		struct probe_config registers;
	} cpus[] = {
		{ "@(aarch64|armv8l)", false, { CPU_ARM64, 8 } },
		{ "arm*", false, { CPU_ARM, 4 } },
		{ "x86_64", false, { CPU_X86_64, 8 } },
		{ "i?86", true, { CPU_X86_64, 8 } },
		{ "riscv64", false, { CPU_RISCV64, 8 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++)
		if (!fnmatch(cpus[i].pattern, machine, FNM_EXTMATCH) &&
		    (!cpus[i].if_wide || sizeof(long) == 8))
			return &cpus[i].registers;
	return NULL;
}

static bool has_record_probe(const struct driver *driver, const char *event)
{
	for (size_t i = 0; i < driver->object_count; i++)
		for (size_t n = 0; n < driver->objects[i].probe_count; n++)
			if (driver->objects[i].probes[n].kind == PROBE_RECORD &&
			    !strcmp(driver->objects[i].probes[n].target, event))
				return true;
	return false;
}

void object_configure(const struct driver *driver, const struct kernel *kernel,
		      struct probe_config *config)
{
	char events[PATH_MAX];

	if (registers_of(kernel->machine))
		*config = *registers_of(kernel->machine);
	config->typed_tasks = kernel->typed_tasks && config->word_size == 8;
	snprintf(events, sizeof(events), "%s/events", kernel->tracefs);
	for (size_t i = 0; kernel->tracefs[0] && i < driver->event_count && i < MAX_RECORD_EVENTS;
	     i++)
		if (has_record_probe(driver, driver->events[i].name))
			formats_read_layout(events, &driver->events[i], driver->events[i].name,
					    &config->layouts[i]);
}

/* Negative for a map that the object is to make itself. */
static int existing_fd(const struct attachment *attachment, const struct shared_maps *maps,
		       const char *name)
{
	if (!strcmp(name, ".data.driver"))
		return attachment->state_fd;
	if (!strcmp(name, "pending"))
		return attachment->pending_fd ?: -1;
	return shared_maps_fd(maps, name);
}

static void keep_pending(struct attachment *attachment, const struct bpf_object *object)
{
	int fd = bpf_object__find_map_fd_by_name(object, "pending");

	if (fd >= 0 && attachment->pending_fd <= 0)
		attachment->pending_fd = fcntl(fd, F_DUPFD_CLOEXEC, 1);
}

static int share_maps(const struct attachment *attachment, const struct shared_maps *maps,
		      const struct object_load *load)
{
	struct bpf_map *map;
	int error = 0;

	bpf_object__for_each_map(map, load->object) {
		const char *name = bpf_map__name(map);
		int fd = existing_fd(attachment, maps, name);

		if (fd >= 0)
			error = bpf_map__reuse_fd(map, fd);
		else if (!strcmp(name, ".rodata.config"))
			error = bpf_map__set_initial_value(map, load->config,
							   sizeof(*load->config));
		if (error)
			break;
	}
	return error;
}

static void choose_programs(const struct object_load *load, char *logs)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, load->object)
		bpf_program__set_autoload(program, false);
	for (size_t i = 0; i < load->def->probe_count; i++) {
		program = bpf_object__find_program_by_name(load->object,
							   load->def->probes[i].program);
		if (!program || !load->wanted[i] || bpf_program__autoload(program))
			continue;
		bpf_program__set_autoload(program, true);
		/* Left alone, libbpf prints the whole log of a program that is refused. */
		if (getenv("GPU_TOP_DEBUG"))
			continue;
		bpf_program__set_log_buf(program, logs + i * LOG_SIZE, LOG_SIZE);
		bpf_program__set_log_level(program, LOG_STATISTICS);
	}
}

/* The verifier's objection is the last line before its statistics, unless that is a mere remark. */
static const char *find_objection(const char *log)
{
	const char *last = NULL;

	while (*log && strncmp(log, "verification time", 17) != 0) {
		last = strncmp(log, "func#", 5) && strncmp(log, "reg type unsupported", 20) ? log :
											      NULL;
		log += strcspn(log, "\n");
		log += *log == '\n';
	}
	return last;
}

static void read_logs(struct object_load *load, const char *logs, const char **last)
{
	for (size_t i = 0; i < load->def->probe_count; i++) {
		const char *log = logs + i * LOG_SIZE, *processed = strstr(log, "processed ");

		if (processed)
			load->verified_instructions[i] =
				strtoull(processed + strlen("processed "), NULL, 10);
		*last = find_objection(log) ?: *last;
	}
}

static void explain_failure(const struct kernel *kernel, int error, const char *log,
			    struct source *why)
{
	if (!log && (error == -EPERM || error == -EACCES))
		kernel_explain_denial(kernel, ACCESS_BPF, why);
	else if (!kernel_explain_lockdown(ACCESS_BPF, why))
		source_explain(
			why, "refused",
			"try --feed tracefs, and report what GPU_TOP_DEBUG=1 gpu-top doctor prints",
			"the kernel refused its BPF program: %.*s",
			log ? (int)strcspn(log, "\n") : 80, log ? log : strerror(-error));
}

/* An object's bytes are read once. Should they be needed again, they come back from our file. */
static void release_pages(const char *bytes, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)bytes % page;

	if (size > skipped)
		madvise((void *)(bytes + skipped), (size - skipped) / page * page, MADV_DONTNEED);
}

int object_load(struct attachment *attachment, const struct shared_maps *maps,
		const struct kernel *kernel, struct object_load *load, struct source *why)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "gputop");
	char types_path[32], *logs = calloc(load->def->probe_count, LOG_SIZE);
	const char *log = NULL;
	size_t size;
	const void *bytes = load->def->bytes(&size);
	int error;

	snprintf(types_path, sizeof(types_path), "/proc/self/fd/%d", load->types_fd);
	if (load->def->types)
		options.btf_custom_path = types_path;
	load->object = logs ? bpf_object__open_mem(bytes, size, &options) : NULL;
	error = load->object ? share_maps(attachment, maps, load) : -errno;
	release_pages(bytes, size);
	if (!error && load->object) {
		choose_programs(load, logs);
		error = bpf_object__load(load->object);
		read_logs(load, logs, &log);
	}
	if (error) {
		explain_failure(kernel, error, log, why);
		bpf_object__close(load->object);
		load->object = NULL;
	} else {
		keep_pending(attachment, load->object);
	}
	free(logs);
	return error;
}
