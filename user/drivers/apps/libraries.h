/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The libraries that apps present through, and the probes on them. A probe belongs to a file. */
#pragma once

#include <sys/stat.h>

#include "drivers/apps/mappings.h"
#include "drivers/driver.h"

#define MAX_LIBRARIES 96
#define LIBRARY_LINKS 8

struct library {
	struct stat status;
	bool through_overlay;
	bool is_system;	  /* it stays probed when nobody has it mapped */
	bool has_vulkan;  /* its present function is known */
	u32 user;	  /* a process that has it mapped, or 0 */
	u32 present_slot; /* of a Vulkan loader */
	unsigned int link_count;
	u64 offsets[LIBRARY_LINKS];
	struct bpf_link *links[LIBRARY_LINKS];
};

/* Start from all zeros and a `run`. */
struct libraries {
	struct driver_run *run;
	struct library items[MAX_LIBRARIES];
	size_t count;
	size_t links;	       /* attached so far */
	struct source trouble; /* what could not be probed, and why */
};

/* Probes a mapping's file, if it is such a library and is not probed yet. */
void libraries_see(struct libraries *libraries, const struct mapping *mapping);

/* Probes the function that a process's Vulkan device presents with. `table` may be 0. */
void libraries_see_vulkan(struct libraries *libraries, u32 pid, u64 table);

/*
 * A probe keeps its file system mounted. The first call says whether some library's user is gone.
 * Once all mappings have been seen again, the second lets go of those that found no other.
 */
bool libraries_find_orphans(struct libraries *libraries);
void libraries_drop_orphans(struct libraries *libraries);

void libraries_close(struct libraries *libraries);
