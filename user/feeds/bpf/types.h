/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Cuts the few structs that a CO-RE object reads out of the kernel's and the modules' BTF. Given
 * that, libbpf needs neither CAP_SYS_ADMIN for module types nor 10 MB for all the others.
 */
#pragma once

#include "snapshots/source.h"

struct btf;

/* Start from { .path = --btf FILE, or NULL }. The kernel's BTF is read at first need. */
struct kernel_types {
	const char *path;
	struct btf *base;
};

/* Reads a --btf FILE now, so that a bad one is refused before anything else. */
int kernel_types_check(struct kernel_types *types, struct source *why);

/* Returns a descriptor of raw BTF that holds `names` (see struct probe_object), or says why not. */
int kernel_types_extract(struct kernel_types *types, const char *const *names, struct source *why);

/* Lets go of the megabytes. It can be used again. */
void kernel_types_release(struct kernel_types *types);
