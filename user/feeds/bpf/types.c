// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/bpf/types.h"

#include <bpf/btf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/files.h"

#define MAX_WANTED 32
#define MAX_NESTING 16

struct extraction {
	struct btf *base;
	struct btf *out;
	const char *const *names;
	bool found[MAX_WANTED];
};

static int copy_type(struct btf *out, const struct btf *from, u32 id, int depth);

/* A struct's members must exist before it is begun. */
static int copy_composite(struct btf *out, const struct btf *from, const struct btf_type *type,
			  int depth)
{
	const char *name = btf__name_by_offset(from, type->name_off);
	int *members = calloc(btf_vlen(type) + 1, sizeof(int)), id = members ? 0 : -ENOMEM;

	for (int i = 0; id >= 0 && i < btf_vlen(type); i++)
		id = members[i] = copy_type(out, from, btf_members(type)[i].type, depth + 1);
	if (id >= 0)
		id = (btf_is_struct(type) ? btf__add_struct : btf__add_union)(out, name,
									      type->size);
	for (int i = 0; id >= 0 && i < btf_vlen(type); i++)
		if (btf__add_field(out, btf__name_by_offset(from, btf_members(type)[i].name_off),
				   members[i], btf_member_bit_offset(type, i),
				   btf_member_bitfield_size(type, i)))
			id = -EINVAL;
	free(members);
	return id;
}

/* CO-RE looks through typedefs and qualifiers, and takes any pointer for any other. */
static int copy_type(struct btf *out, const struct btf *from, u32 id, int depth)
{
	const struct btf_type *type = btf__type_by_id(from, id);
	int element;

	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = btf__type_by_id(from, type->type);
	if (!type || depth > MAX_NESTING)
		return -EINVAL;
	if (btf_is_ptr(type))
		return btf__add_ptr(out, 0);
	if (btf_is_composite(type))
		return copy_composite(out, from, type, depth);
	if (!btf_is_array(type))
		return btf__add_type(out, from, type);
	element = copy_type(out, from, btf_array(type)->type, depth + 1);
	return element < 0 ? element : btf__add_array(out, 1, element, btf_array(type)->nelems);
}

/* `wanted` is "old|new", perhaps with " with MEMBER" or " without MEMBER" behind it. */
static bool is_named(const char *wanted, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = wanted; at; at = strchr(at, '|') ? strchr(at, '|') + 1 : NULL)
		if (*at == *name && !strncmp(at, name, length) && strchr("| ", at[length]))
			return true;
	return false;
}

static bool is_preferred(const char *wanted, const struct btf *from, const struct btf_type *type)
{
	const char *member = strrchr(wanted, ' ');
	bool has = false;

	for (int i = 0; member && i < btf_vlen(type); i++)
		has |= !strcmp(btf__name_by_offset(from, btf_members(type)[i].name_off),
			       member + 1);
	return !member || has == !strstr(wanted, " without ");
}

/* The struct that a member points to, through arrays too, or 0. */
static u32 pointee(const struct btf *from, u32 id)
{
	const struct btf_type *type = btf__type_by_id(from, id);

	for (; type && !btf_is_composite(type); type = btf__type_by_id(from, id)) {
		if (btf_is_array(type))
			id = btf_array(type)->type;
		else if (btf_is_ptr(type) || btf_is_mod(type) || btf_is_typedef(type))
			id = type->type;
		else
			return 0;
	}
	return type ? id : 0;
}

static const char *first_missing(const struct extraction *extraction)
{
	for (int i = 0; i < MAX_WANTED && extraction->names[i]; i++)
		if (!extraction->found[i])
			return extraction->names[i];
	return NULL;
}

static void take(struct extraction *extraction, const struct btf *from, u32 id)
{
	const struct btf_type *type = btf__type_by_id(from, id);
	const char *name = btf__name_by_offset(from, type->name_off);

	for (int i = 0; id && *name && i < MAX_WANTED && extraction->names[i]; i++) {
		if (extraction->found[i] || !is_named(extraction->names[i], name))
			continue;
		extraction->found[i] = copy_type(extraction->out, from, id, 0) > 0;
		/* Of several structs with one name, those that it points to are its own. */
		for (int n = 0; strchr(extraction->names[i], ' ') && n < btf_vlen(type); n++)
			take(extraction, from, pointee(from, btf_members(type)[n].type));
	}
}

static void take_from(struct extraction *extraction, const struct btf *from, u32 first_id)
{
	u32 chosen[MAX_WANTED] = { 0 };

	for (u32 id = first_id, end = btf__type_cnt(from); id < end; id++) {
		const struct btf_type *type = btf__type_by_id(from, id);
		const char *name;

		if (!btf_is_composite(type) || !type->name_off)
			continue;
		name = btf__name_by_offset(from, type->name_off);
		for (int i = 0; i < MAX_WANTED && extraction->names[i]; i++)
			if (is_named(extraction->names[i], name) &&
			    (!chosen[i] || (is_preferred(extraction->names[i], from, type) &&
					    !is_preferred(extraction->names[i], from,
							  btf__type_by_id(from, chosen[i])))))
				chosen[i] = id;
	}
	for (int i = 0; i < MAX_WANTED; i++)
		take(extraction, from, chosen[i]);
}

static int take_from_module(void *context, const char *module)
{
	struct extraction *extraction = context;
	char path[PATH_MAX];
	struct btf *split;

	if (!strcmp(module, "vmlinux"))
		return 0;
	split = btf__parse_raw_split(files_path(path, sizeof(path), "/sys/kernel/btf/%s", module),
				     extraction->base);
	if (split)
		take_from(extraction, split, btf__type_cnt(extraction->base));
	btf__free(split);
	return !first_missing(extraction);
}

static int load_base(struct kernel_types *types, struct source *why)
{
	char path[PATH_MAX];
	int error;

	if (types->base)
		return 0;
	types->base =
		btf__parse(types->path ? types->path :
					 files_path(path, sizeof(path), "/sys/kernel/btf/vmlinux"),
			   NULL);
	if (types->base)
		return 0;
	error = errno;
	if (types->path)
		source_explain(
			why, "bad-btf",
			"give this kernel's vmlinux with BTF in it, or the output of pahole --btf_encode_detached",
			"--btf %s: %s", types->path,
			access(types->path, R_OK) ? strerror(errno) : "it holds no BTF");
	else
		source_explain(why, "no-btf",
			       "build the kernel with CONFIG_DEBUG_INFO_BTF, or pass --btf FILE",
			       "this kernel has no BTF");
	return error ? -error : -EINVAL;
}

int kernel_types_check(struct kernel_types *types, struct source *why)
{
	return types->path ? load_base(types, why) : 0;
}

static int save(const struct btf *btf)
{
	u32 size;
	const void *raw = btf__raw_data(btf, &size);
	int fd = raw ? memfd_create("types", MFD_CLOEXEC) : -1;

	if (fd >= 0 && write(fd, raw, size) == (ssize_t)size)
		return fd;
	if (fd >= 0)
		close(fd);
	return -ENOMEM;
}

int kernel_types_extract(struct kernel_types *types, const char *const *names, struct source *why)
{
	int result = load_base(types, why);
	struct extraction extraction = { types->base, result ? NULL : btf__new_empty(), names };

	if (!extraction.out)
		return result ? result : -ENOMEM;
	/* Type 1: the index type of arrays, and how libbpf learns the size of a pointer. */
	btf__add_int(extraction.out, "long unsigned int", btf__pointer_size(types->base), 0);
	take_from(&extraction, types->base, 1);
	/* Modules' BTF builds on the running kernel's own, whatever file was given. */
	if (first_missing(&extraction) && types->path) {
		struct kernel_types own = { 0 };
		struct source ignored = { 0 };

		extraction.base = load_base(&own, &ignored) ? types->base : own.base;
		files_each(take_from_module, &extraction, "/sys/kernel/btf");
		kernel_types_release(&own);
	} else if (first_missing(&extraction)) {
		files_each(take_from_module, &extraction, "/sys/kernel/btf");
	}
	result = first_missing(&extraction) ? -ENOENT : save(extraction.out);
	if (result == -ENOENT)
		source_explain(
			why, "no-btf",
			"build the driver with CONFIG_DEBUG_INFO_BTF_MODULES (Linux 5.11 on), or pass --btf FILE",
			"no BTF here describes struct %.*s",
			(int)strcspn(first_missing(&extraction), " "), first_missing(&extraction));
	btf__free(extraction.out);
	return result;
}

void kernel_types_release(struct kernel_types *types)
{
	btf__free(types->base);
	types->base = NULL;
}
