// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Probes that a driver attaches when it needs them. Each program is verified at its first use. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "feeds/bpf/attach.h"

/* One program, in a copy of its object. */
struct demanded {
	const struct probe *probe;
	struct bpf_object *object;
	struct bpf_program *program; /* NULL if no object could give it */
	struct source why;
};

static void load_from(struct attachment *attachment, size_t object, size_t number,
		      struct demanded *demanded)
{
	const struct kernel *kernel = attachment->run->kernel;
	struct object_types *types = &attachment->object_types[object];
	struct probe_config config = { 0 };
	struct object_load load = { &attachment->driver->objects[object], .config = &config };
	struct attempt *attempt;

	demanded->probe = &load.def->probes[number];
	if (load.def->types && !types->fd) {
		types->fd =
			kernel_types_extract(attachment->types, load.def->types, &types->why_not);
		kernel_types_release(attachment->types);
	}
	if (types->fd < 0) {
		demanded->why = types->why_not;
		return;
	}
	load.types_fd = types->fd;
	load.wanted[number] = true;
	object_configure(attachment->driver, kernel, &config);
	if (object_load(attachment, attachment->maps, kernel, &load, &demanded->why))
		return;
	demanded->object = load.object;
	demanded->program = bpf_object__find_program_by_name(load.object, demanded->probe->program);
	attempt = attachment_add_attempt(attachment, demanded->probe, NULL);
	attempt->program_fd = fcntl(bpf_program__fd(demanded->program), F_DUPFD_CLOEXEC, 1);
	attempt->verified_instructions = load.verified_instructions[number];
	attempt->on_demand = true;
}

static struct demanded *demand(struct attachment *attachment, const char *program)
{
	const struct driver *driver = attachment->driver;
	struct demanded **place = attachment->demanded;

	for (; *place; place++)
		if ((*place)->probe && !strcmp((*place)->probe->program, program))
			return *place;
	if (place == attachment->demanded + MAX_DEMANDED - 1 ||
	    !(*place = calloc(1, sizeof(**place))))
		return NULL;
	for (size_t i = 0; i < driver->object_count; i++)
		for (size_t n = 0; n < driver->objects[i].probe_count && !(*place)->program; n++)
			if (!strcmp(driver->objects[i].probes[n].program, program))
				load_from(attachment, i, n, *place);
	/* libbpf has freed megabytes, which the allocator would keep. */
	malloc_trim(0);
	return *place;
}

struct bpf_link *demand_attach(struct prober *prober, const char *program, const char *path,
			       u64 offset, struct source *why)
{
	struct attachment *attachment = (struct attachment *)prober;
	const struct demanded *demanded = demand(attachment, program);
	struct bpf_link *link;

	if (!demanded) {
		source_explain(why, "no-memory", "raise the memory limit", "out of memory");
		return NULL;
	}
	*why = demanded->why;
	if (!demanded->program)
		return NULL;
	link = path ? bpf_program__attach_uprobe(demanded->program, false, -1, path, offset) :
		      bpf_program__attach_raw_tracepoint(demanded->program,
							 demanded->probe->target);
	if (!link)
		attachment_explain_failure(attachment->run->kernel, demanded->probe, errno, why);
	return link;
}

void demand_prepare(struct prober *prober, const char *program)
{
	demand((struct attachment *)prober, program);
}

void demand_close(struct attachment *attachment)
{
	for (struct demanded **place = attachment->demanded; *place; place++) {
		bpf_object__close((*place)->object);
		free(*place);
	}
}
