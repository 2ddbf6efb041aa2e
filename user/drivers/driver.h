/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What gpu-top knows of one GPU or display driver: tables, and a few optional functions. */
#pragma once

#include "model/event.h"
#include "model/ranks.h"
#include "snapshots/counters_use.h"
#include "snapshots/snapshot.h"

struct bpf_link;
struct kernel;
struct late_frames;
struct ledger;

enum field_type {
	FIELD_NUMBER,  /* in text: decimal, perhaps negative, or hexadecimal behind 0x */
	FIELD_HEX,     /* in text: hexadecimal, as %p and %x print; absent if (____ptrval____) */
	FIELD_STRING,  /* in text: up to a comma or a space */
	FIELD_MESSAGE, /* an event's only text, for `message`; in text, parse_text() copies it */
};

struct event_field {
	const char
		*name; /* in the format file; "new|old" where it was renamed; NULL if text only */
	/*
	 * What precedes the value in a line of text; NULL if it is not printed. Each is looked for
	 * from the end of the field before, so list fields in their printed order.
	 */
	const char *text;
	enum field_type type;
};

struct event_def {
	const char *system;
	const char *name;    /* a final * takes any ending, and passes it as the last string */
	unsigned int source; /* its place among the driver's sources */
	bool optional;	     /* the source works without it */
	u32 tag;
	struct event_field fields[EVENT_FIELDS];

	/* The running task's name is taken care of. `state` is the driver's. */
	void (*handle)(struct model *m, void *state, const struct event *event);

	/*
	 * Optional, for text that the markers cannot describe. It runs after them, on the text
	 * behind "NAME: ", which is not NUL-terminated. false marks the line as unreadable.
	 */
	bool (*parse_text)(const char *text, size_t length, struct event *event);

	/* Optional. Where it says no, a live feed leaves this optional event alone, silently. */
	bool (*wanted)(const struct kernel *kernel);

	/* Optional. A tracefs filter that spares the buffer; the handler must not rely on it. */
	const char *filter;

	bool takes_pid; /* a new task has the id in its first field: the old name is void */
};

enum probe_kind {
	PROBE_RAW,    /* raw_tp: the cheapest, never skipped, and it needs no tracefs */
	PROBE_RECORD, /* classic tracepoint: see kernel/record.h */
	PROBE_KPROBE,
	PROBE_KRETPROBE,
	PROBE_UPROBE, /* only on demand */
};

/*
 * Several probes on one target are alternatives: the first that attaches serves. The kernel
 * refuses a raw_tp that reads more arguments than the event has, which tells layouts apart.
 */
struct probe {
	const char *program;
	enum probe_kind kind;
	const char *target; /* the name of one of the driver's events, or of a kernel function */
	unsigned int source;
	/*
	 * A source is missing when no probe attached to one of its required targets, or to any at
	 * all. Of an optional probe that fails it says that it `lacks` this, unless that is NULL.
	 */
	bool optional;
	const char *lacks;
	bool (*wanted)(const struct kernel *kernel); /* optional, as an event's is */
	/* Optional: a source of an earlier object. Where that works, this probe is left out. */
	const struct source_def *stands_in_for;
};

struct probe_object {
	const void *(*bytes)(size_t *size); /* the skeleton's NAME_bpf__elf_bytes */
	/*
	 * For a CO-RE object, every kernel struct that it reads through a pointer, up to a NULL.
	 * "old|new" is one that was renamed. Without them all, the object's probes fail. Where several
	 * have one name, "NAME with MEMBER" or "NAME without MEMBER" chooses, and what that one points to
	 * is taken for the names behind it.
	 */
	const char *const *types;
	const struct probe *probes;
	size_t probe_count;
	bool on_demand; /* the driver attaches its probes itself, through a struct prober */
	bool (*wanted)(const struct kernel *kernel); /* optional */
};

/* What the BPF feed offers a driver whose probes come and go. */
struct prober {
	/*
	 * Loads a program at its first use, from the first object that can give it. A uprobe goes at
	 * `offset` in the file at `path`, for all processes. `why` says why there is no link, or else
	 * why a better object did not serve. The driver destroys the link.
	 */
	struct bpf_link *(*attach)(struct prober *prober, const char *program, const char *path,
				   u64 offset, struct source *why);
	/* Only loads it, so that a later attach is quick. */
	void (*prepare)(struct prober *prober, const char *program);
	int wake_fd; /* a driver may set it: when it is readable, the driver is polled */
};

struct source_def {
	const char *name;   /* DRIVER.TOPIC, with a topic from model/metrics.h */
	const char *option; /* the kernel option that compiles its events in, or NULL */
	bool auxiliary;	    /* its events alone do not make a GPU worth observing */
	enum rank rank;	    /* among the sources of the same figure, if there are others */
	/*
	 * It claims its rank just by having events, and when it is beaten it is not listened to at all.
	 * Any other source makes its own claims.
	 */
	bool outright;
	bool incidental;   /* any trace may have its events, so it counts only once it is active */
	bool times_itself; /* it is not always at work, and adds up its own `observed_ns` */
};

/* A driver at work. */
struct driver_run {
	const struct driver *driver;
	struct model *model; /* with any feed: in the kernel's tables, a lookup is a system call */
	void *state;	     /* what the model's handlers get; shared with BPF programs */
	void *private;	     /* `private_size` zeroed bytes that only user space sees */
	struct source *sources; /* a driver with no events sets their state itself */
	struct ledger *ledger;
	struct late_frames *late_frames;
	struct prober *prober;	     /* NULL unless the feed is BPF */
	const struct kernel *kernel; /* NULL for a trace */
	const json_t *context;	     /* of the snapshots, as far as it is known */
	const char *feed;
	const char *function_prefix; /* a kprobe tries its target with this in front first */
	u64 late_ns;	    /* its kprobes tell of the past, and stay for so long after the end */
	u64 poll_period_ns; /* a driver sets this to be polled more often than once a second */
	enum counters_use counters;
	bool for_snapshot; /* this poll comes just before one */
	bool stopping;	   /* the watch is over, though the feed may still be detaching */
	bool stopped;	   /* no more events will come */
};

struct driver {
	const char *name;
	const struct source_def *sources;
	size_t source_count;
	const struct event_def *events;
	size_t event_count;
	const struct probe_object *objects; /* in order of preference */
	size_t object_count;
	size_t state_size; /* the state starts zeroed, with a struct source_health for each source */
	size_t private_size;
	u8 record_tag; /* a letter, for DRIVER_RECORD() */

	/* Adds its GPUs to a survey. Drivers earlier in the list have done so. */
	void (*find_devices)(struct kernel *kernel);

	/*
	 * Whether this kernel has the driver, asked again when devices come and now and then, until
	 * it does. By default: whether any of its events exists.
	 */
	bool (*present)(const struct kernel *kernel);
	bool waits_for_gpu; /* that depends on what the GPU is doing, so it is asked every few seconds */

	/* Before its first event, and for a trace before any. Numbers its constant names. */
	void (*setup)(struct driver_run *run);

	/* For each probe of a working source, once all have been tried. */
	void (*attached)(struct driver_run *run, const struct probe *probe);

	/* Events were lost, or time restarted: drop what is half paired. Pending entries go too. */
	void (*forget)(struct driver_run *run, u64 now_ns);

	/* Its pending keys are never used again, so the entries outlive a gap in the events. */
	bool keeps_pending;

	/* A trace has shown better events for what a source tells. By default, `forget`. */
	void (*give_way)(struct driver_run *run, unsigned int source, u64 now_ns);

	/* Before each snapshot, and once in each period when live: for sysfs and the like. */
	void (*poll)(struct driver_run *run, u64 now_ns);

	void (*on_record)(struct driver_run *run, const void *record, size_t size);

	/* Improves the explanation in a copy of a source, for each snapshot, present or not. */
	void (*explain)(const struct driver_run *run, unsigned int number, struct source *source);

	/* The last word on each snapshot, for what its series alone do not say. */
	void (*annotate)(const struct driver_run *run, struct snapshot *snapshot);

	void (*close)(struct driver_run *run);
};

extern const struct driver *const drivers[];
extern const size_t driver_count;

/* kernel_survey(), and then every driver's devices. */
void drivers_survey(struct kernel *kernel);

bool driver_is_present(const struct driver *driver, const struct kernel *kernel);

/* Whether an event's coming, or its being in a kernel, is an outright source's claim. */
bool driver_event_claims(const struct driver *driver, const struct event_def *def);

/* Whether this kernel has the events of a better outright source than this one. */
bool driver_source_is_outranked(const struct source_def *source, const struct kernel *kernel);

/* Whether a live feed, or a recording, should turn this event on. */
bool driver_wants_event(const struct driver *driver, const struct event_def *def,
			const struct kernel *kernel);

/* name_number() for a C string. */
u32 driver_name(struct model *m, const char *text);
