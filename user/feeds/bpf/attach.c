// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/bpf/attach.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct attacher {
	struct attachment *attachment;
	const struct kernel *kernel;
	const struct shared_maps *maps;
	struct probe_config config;
};

static bool is_kprobe(const struct probe *probe)
{
	return probe->kind == PROBE_KPROBE || probe->kind == PROBE_KRETPROBE;
}

static bool same_target(const struct probe *a, const struct probe *b)
{
	return !strcmp(a->target, b->target) &&
	       (a->kind == b->kind || (!is_kprobe(a) && !is_kprobe(b)));
}

static bool is_served(const struct attachment *attachment, const struct probe *probe)
{
	for (unsigned int i = 0; i < attachment->attempt_count; i++)
		if (attachment->attempts[i].link &&
		    same_target(attachment->attempts[i].probe, probe))
			return true;
	return false;
}

/* Of the driver's events with this name, one that the kernel has, or else the first. */
static const struct event_def *find_event(const struct attacher *attacher, const char *name,
					  bool *exists)
{
	const struct driver *driver = attacher->attachment->driver;
	const struct event_def *first = NULL;

	for (const struct event_def *def = driver->events;
	     def < driver->events + driver->event_count; def++) {
		if (strcmp(def->name, name) != 0)
			continue;
		*exists = kernel_has_event(attacher->kernel, def->system, def->name);
		if (*exists)
			return def;
		first = first ? first : def;
	}
	return first;
}

struct attempt *attachment_add_attempt(struct attachment *attachment, const struct probe *probe,
				       const struct source *failure)
{
	struct attempt *attempt = &attachment->attempts[attachment->attempt_count];

	if (attachment->attempt_count < MAX_PROBES - 1)
		attachment->attempt_count++;
	*attempt = (struct attempt){ probe, .failure = failure ? malloc(sizeof(*failure)) : NULL };
	if (attempt->failure)
		*attempt->failure = *failure;
	return attempt;
}

/* An event that exists and could not be used says more than one that does not exist. */
static const struct attempt *more_telling(const struct attempt *so_far,
					  const struct attempt *attempt)
{
	return !so_far || attempt->failure ? attempt : so_far;
}

/* The attempt that says why a source is missing. NULL if it works, or has no probes. */
static const struct attempt *find_obstacle(const struct attachment *attachment, unsigned int source,
					   bool *any_attached)
{
	const struct attempt *required = NULL, *optional = NULL;

	for (unsigned int i = 0; i < attachment->attempt_count; i++) {
		const struct attempt *attempt = &attachment->attempts[i];

		if (attempt->probe->source != source || attempt->on_demand)
			continue;
		if (is_served(attachment, attempt->probe))
			*any_attached = true;
		else if (attempt->probe->optional)
			optional = more_telling(optional, attempt);
		else
			required = more_telling(required, attempt);
	}
	return required || *any_attached ? required : optional;
}

static bool is_needless(const struct attachment *attachment, const struct probe *probe)
{
	bool any_attached = false;

	return probe->stands_in_for &&
	       !find_obstacle(attachment, probe->stands_in_for - attachment->driver->sources,
			      &any_attached) &&
	       any_attached;
}

/* Whether a probe is worth loading. If not, the reason is kept, unless it is not wanted at all. */
static bool can_try(const struct attacher *attacher, const struct object_types *types,
		    const struct probe *probe)
{
	struct attachment *attachment = attacher->attachment;
	const struct kernel *kernel = attacher->kernel;
	bool exists = true;
	const struct event_def *def =
		is_kprobe(probe) ? NULL : find_event(attacher, probe->target, &exists);
	struct source why = { 0 };

	if (is_served(attachment, probe) || is_needless(attachment, probe) ||
	    (probe->wanted && !probe->wanted(kernel)) ||
	    (def && !driver_wants_event(attachment->driver, def, kernel)))
		return false;
	if (!exists) {
		attachment_add_attempt(attachment, probe, NULL)->absent = def;
		return false;
	}
	if (types->fd < 0)
		why = types->why_not;
	if (is_kprobe(probe) && !attacher->config.word_size)
		source_explain_more(&why, "no-kprobes", "",
				    "gpu-top does not know the registers of %s", kernel->machine);
	else if (is_kprobe(probe) && !kernel->has_kprobes)
		source_explain_more(&why, "no-kprobes",
				    "build the kernel with CONFIG_KPROBES and CONFIG_KPROBE_EVENTS",
				    "this kernel has no kprobes");
	if (probe->kind == PROBE_RECORD && !kernel->tracefs[0])
		why = kernel->no_tracefs;
	if (why.why[0])
		attachment_add_attempt(attachment, probe, &why);
	return !why.why[0];
}

static struct bpf_link *link_kprobe(const char *prefix, const struct probe *probe,
				    struct bpf_program *program)
{
	bool on_return = probe->kind == PROBE_KRETPROBE;
	char name[128];

	snprintf(name, sizeof(name), "%s%s", prefix ?: "", probe->target);
	return bpf_program__attach_kprobe(program, on_return, name) ?:
		       (prefix ? bpf_program__attach_kprobe(program, on_return, probe->target) :
				 NULL);
}

static struct bpf_link *link_program(const struct attacher *attacher, const struct probe *probe,
				     struct bpf_program *program)
{
	const struct event_def *def;
	bool exists;

	if (is_kprobe(probe))
		return link_kprobe(attacher->attachment->run->function_prefix, probe, program);
	if (probe->kind == PROBE_RAW)
		return bpf_program__attach_raw_tracepoint(program, probe->target);
	def = find_event(attacher, probe->target, &exists);
	errno = ENOENT;
	return def ? bpf_program__attach_tracepoint(program, def->system, def->name) : NULL;
}

void attachment_explain_failure(const struct kernel *kernel, const struct probe *probe, int error,
				struct source *why)
{
	if (error == EPERM || error == EACCES)
		kernel_explain_denial(
			kernel, probe->kind == PROBE_RAW ? ACCESS_BPF : ACCESS_PERF_EVENT, why);
	else if (is_kprobe(probe) && (error == ENOENT || error == EINVAL || error == EADDRNOTAVAIL))
		source_explain(why, "no-function", "", "this kernel has no function %s to probe",
			       probe->target);
	else if (probe->kind == PROBE_RAW && error == EINVAL)
		source_explain(why, "unknown-layout", "try --feed tracefs",
			       "%s has fewer arguments than in any known driver", probe->target);
	else if (probe->kind == PROBE_UPROBE)
		source_explain(why, "refused", "", "the kernel refused a probe on %s: %s",
			       probe->target, strerror(error));
	else
		source_explain(why, "refused", "try --feed tracefs", "attaching to %s failed: %s",
			       probe->target, strerror(error));
}

static void attach_probe(const struct attacher *attacher, const struct object_load *load,
			 size_t number)
{
	const struct probe *probe = &load->def->probes[number];
	struct bpf_program *program =
		bpf_object__find_program_by_name(load->object, probe->program);
	struct bpf_link *link = program ? link_program(attacher, probe, program) : NULL;
	struct source why = { 0 };
	struct attempt *attempt;

	if (!link)
		attachment_explain_failure(attacher->kernel, probe, errno, &why);
	attempt = attachment_add_attempt(attacher->attachment, probe, link ? NULL : &why);
	attempt->link = link;
	attempt->program_fd = link ? fcntl(bpf_program__fd(program), F_DUPFD_CLOEXEC, 1) : 0;
	attempt->verified_instructions = load->verified_instructions[number];
}

static void attach_object(const struct attacher *attacher, size_t number)
{
	struct attachment *attachment = attacher->attachment;
	const struct object_types *types = &attachment->object_types[number];
	struct object_load load = { &attachment->driver->objects[number], types->fd,
				    &attacher->config };
	struct source why = { 0 };
	bool any = false, loaded;

	if (load.def->wanted && !load.def->wanted(attacher->kernel))
		return;
	for (size_t i = 0; i < load.def->probe_count; i++) {
		load.wanted[i] = can_try(attacher, types, &load.def->probes[i]);
		any |= load.wanted[i];
	}
	loaded = any && !object_load(attachment, attacher->maps, attacher->kernel, &load, &why);
	for (size_t i = 0; i < load.def->probe_count; i++) {
		if (!load.wanted[i] || is_served(attachment, &load.def->probes[i]))
			continue;
		if (loaded)
			attach_probe(attacher, &load, i);
		else
			attachment_add_attempt(attachment, &load.def->probes[i], &why);
	}
	/* libbpf keeps some 150 kB for it. Links hold their programs, and programs their maps. */
	bpf_object__close(load.object);
}

static void explain_missing(struct driver_run *run, const struct attempt *attempt)
{
	const struct source *why = attempt->failure;

	if (attempt->absent)
		observer_source_lacks_event(run, attempt->absent);
	else if (why)
		source_explain(&run->sources[attempt->probe->source], why->code, why->remedy, "%s",
			       why->why);
}

static void explain_lack(struct source *source, const struct attempt *attempt)
{
	const struct source *why = attempt->failure;

	if (attempt->absent)
		source_explain_more(source, "compiled-out", "",
				    "no %s: this driver has no tracepoint %s",
				    attempt->probe->lacks, attempt->absent->name);
	else if (why)
		source_explain_more(source, why->code, why->remedy, "no %s: %s",
				    attempt->probe->lacks, why->why);
}

static void detach(struct attempt *attempt)
{
	bpf_link__destroy(attempt->link);
	attempt->link = NULL;
}

static void forget_program(struct attempt *attempt)
{
	if (attempt->program_fd > 0)
		close(attempt->program_fd);
	attempt->program_fd = 0;
}

static bool lack_is_told(const struct attachment *attachment, const struct attempt *attempt)
{
	for (const struct attempt *other = attachment->attempts;
	     other < attachment->attempts + attachment->attempt_count; other++)
		if (other->probe->lacks && !strcmp(other->probe->lacks, attempt->probe->lacks) &&
		    other->probe->source == attempt->probe->source && !other->link &&
		    other < attempt)
			return true;
	return false;
}

static void settle_source(struct attachment *attachment, struct observer *observer,
			  struct driver_run *run, unsigned int source)
{
	bool any_attached = false;
	const struct attempt *obstacle = find_obstacle(attachment, source, &any_attached);

	if (obstacle)
		explain_missing(run, obstacle);
	else if (any_attached)
		observer_source_attached(observer, run, source);
	for (unsigned int i = 0; i < attachment->attempt_count; i++) {
		struct attempt *attempt = &attachment->attempts[i];

		if (attempt->probe->source != source)
			continue;
		if (obstacle) {
			detach(attempt);
			forget_program(attempt);
		} else if (!attempt->link && attempt->probe->lacks &&
			   !lack_is_told(attachment, attempt)) {
			explain_lack(&run->sources[source], attempt);
		} else if (attempt->link && run->driver->attached) {
			run->driver->attached(run, attempt->probe);
		}
	}
}

void attachment_find_types(struct attachment *attachment, const struct kernel *kernel,
			   struct kernel_types *types)
{
	attachment->types = types;
	for (size_t i = 0; i < attachment->driver->object_count; i++) {
		struct object_types *own = &attachment->object_types[i];
		const char *const *names = attachment->driver->objects[i].types;

		if (attachment->driver->objects[i].wanted &&
		    !attachment->driver->objects[i].wanted(kernel))
			continue;
		/* What may never be needed is not worth reading the kernel's BTF for. */
		if (names && !own->fd && (types->base || !attachment->driver->objects[i].on_demand))
			own->fd = kernel_types_extract(types, names, &own->why_not);
	}
}

int attachment_open(struct attachment *attachment, struct observer *observer,
		    struct driver_run *run, const struct shared_maps *maps)
{
	const struct driver *driver = attachment->driver;
	struct attacher attacher = { attachment, run->kernel, maps };
	int error;

	if (driver->object_count && driver->state_size) {
		attachment->state_fd = mapped_array_create("gputop_driver", driver->state_size, 1,
							   &attachment->state);
		if (attachment->state_fd < 0)
			return attachment->state_fd;
	}
	attachment->run = run;
	attachment->maps = maps;
	attachment->prober = (struct prober){ demand_attach, demand_prepare };
	run->prober = &attachment->prober;
	error = observer_setup(observer, run, attachment->state);
	if (error)
		return error;
	object_configure(driver, run->kernel, &attacher.config);
	for (size_t i = 0; i < driver->object_count; i++)
		if (!driver->objects[i].on_demand)
			attach_object(&attacher, i);
	for (unsigned int source = 0; source < driver->source_count; source++)
		settle_source(attachment, observer, run, source);
	return 0;
}

void attachment_detach(struct attachment *attachment, enum probe_kind kind)
{
	if (kind == PROBE_KPROBE && attachment->run)
		usleep(attachment->run->late_ns / NS_PER_US);
	for (unsigned int i = 0; i < attachment->attempt_count; i++)
		if (attachment->attempts[i].probe->kind == kind)
			detach(&attachment->attempts[i]);
}

void attachment_close(struct attachment *attachment)
{
	for (unsigned int i = 0; i < attachment->attempt_count; i++) {
		detach(&attachment->attempts[i]);
		forget_program(&attachment->attempts[i]);
		free(attachment->attempts[i].failure);
	}
	demand_close(attachment);
	for (int i = 0; i < MAX_OBJECTS; i++)
		if (attachment->object_types[i].fd > 0)
			close(attachment->object_types[i].fd);
	if (attachment->pending_fd > 0)
		close(attachment->pending_fd);
	mapped_array_destroy(attachment->state_fd, attachment->state,
			     attachment->driver->state_size);
}
