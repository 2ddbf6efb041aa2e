/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Loads one driver's BPF objects and attaches their probes. One that fails stops no other. */
#pragma once

#include "feeds/bpf/maps.h"
#include "feeds/bpf/types.h"
#include "kernel/kernel.h"
#include "observer/observer.h"

#define MAX_OBJECTS 6
#define MAX_PROBES 64
#define MAX_DEMANDED 16

struct attempt {
	const struct probe *probe;
	struct bpf_link *link; /* NULL if it failed, or once detached */
	int program_fd;	       /* our own, of one that attached; else 0 */
	u64 verified_instructions;
	u64 noted_misses;
	bool on_demand; /* the driver has its links, and tells the state of its source */
	const struct event_def *absent; /* the event that this kernel lacks */
	struct source *failure;		/* any other reason */
};

struct attachment {
	struct prober prober;
	const struct driver *driver;
	int state_fd;
	void *state;
	int pending_fd; /* 0 until an object has made that map */
	struct object_types {
		int fd; /* 0 before it was looked for; an error if it was not found */
		struct source why_not;
	} object_types[MAX_OBJECTS];
	struct attempt attempts[MAX_PROBES];
	unsigned int attempt_count;

	struct driver_run *run;
	const struct shared_maps *maps;
	struct kernel_types *types;
	struct demanded *demanded[MAX_DEMANDED]; /* up to a NULL */
};

/* Finds the kernel types that the driver's objects need. */
void attachment_find_types(struct attachment *attachment, const struct kernel *kernel,
			   struct kernel_types *types);

/* Sets the driver up, attaches what it can, and tells the observer the state of each source. */
int attachment_open(struct attachment *attachment, struct observer *observer,
		    struct driver_run *run, const struct shared_maps *maps);

/* Detaches the probes of one kind, once they have told all that happened until now. */
void attachment_detach(struct attachment *attachment, enum probe_kind kind);
void attachment_close(struct attachment *attachment);

/* For demand.c. */
struct attempt *attachment_add_attempt(struct attachment *attachment, const struct probe *probe,
				       const struct source *failure);
void attachment_explain_failure(const struct kernel *kernel, const struct probe *probe, int error,
				struct source *why);

/* demand.c */
struct bpf_link *demand_attach(struct prober *prober, const char *program, const char *path,
			       u64 offset, struct source *why);
void demand_prepare(struct prober *prober, const char *program);
void demand_close(struct attachment *attachment);

/* object.c */
struct object_load {
	const struct probe_object *def;
	int types_fd;
	const struct probe_config *config;
	bool wanted[MAX_PROBES]; /* by the object's list of probes */
	u64 verified_instructions[MAX_PROBES];
	struct bpf_object *object; /* once it is loaded; the caller closes it */
};

int object_load(struct attachment *attachment, const struct shared_maps *maps,
		const struct kernel *kernel, struct object_load *load, struct source *why);
void object_configure(const struct driver *driver, const struct kernel *kernel,
		      struct probe_config *config);
