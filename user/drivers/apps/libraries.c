// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/libraries.h"

#include <bpf/libbpf.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "drivers/apps/hooks.h"
#include "drivers/apps/vulkan.h"
#include "util/files.h"

/* An overlay such as MangoHud exports the same functions, and calls these. */
static const char *const wanted_names[] = {
	"libEGL.so*", "libEGL_*",      "lib[mM]ali*",		"libGLX.so*",
	"libGL.so*",  "libvulkan.so*", "libwayland-client.so*", "libgui.so*",
};

/* Where one of the system's libraries is in use, the next app may use another from its first frame. */
static const char *const neighbours[] = { "libwayland-client.so.0", "libEGL.so.1", "libGLX.so.0",
					  "libvulkan.so.1" };

static bool is_wanted(const char *name)
{
	for (size_t i = 0; !strncmp(name, "lib", 3) && i < ARRAY_SIZE(wanted_names); i++)
		if (!fnmatch(wanted_names[i], name, 0))
			return true;
	return false;
}

/* An overlay shows a file under a device of its own, and a second probe would count it twice. */
static bool is_same_file(const struct library *a, const struct library *b)
{
	return (u32)a->status.st_ino == (u32)b->status.st_ino &&
	       a->status.st_size == b->status.st_size &&
	       (a->through_overlay || b->through_overlay ?
			!memcmp(&a->status.st_mtim, &b->status.st_mtim, sizeof(struct timespec)) &&
				!memcmp(&a->status.st_ctim, &b->status.st_ctim,
					sizeof(struct timespec)) :
			a->status.st_dev == b->status.st_dev);
}

static bool is_in_our_root(const struct opened *opened, const struct stat *status)
{
	const char *path = opened->mapping->path;
	int folder = (int)(mapping_name(opened->mapping) - path);
	char ours[PATH_MAX];
	struct stat found;

	return (!strncmp(path, "/usr/", 5) || !strncmp(path, "/lib", 4) ||
		!strncmp(path, "/system/", 8)) &&
	       !stat(files_path(ours, sizeof(ours), "%.*s%s", folder, path, opened->name),
		     &found) &&
	       found.st_dev == status->st_dev && found.st_ino == status->st_ino;
}

/* Finds the file's entry, or makes one. Returns whether it is new. */
static bool find_library(struct opened *opened)
{
	struct libraries *libraries = opened->libraries;
	struct library fresh = { .user = opened->mapping->pid };
	struct statfs system;

	if (fstat(opened->fd, &fresh.status) || fstatfs(opened->fd, &system))
		return false;
	fresh.through_overlay = system.f_type == OVERLAYFS_SUPER_MAGIC;
	for (size_t i = 0; i < libraries->count; i++) {
		if (is_same_file(&libraries->items[i], &fresh)) {
			opened->library = &libraries->items[i];
			opened->library->user = fresh.user;
			return false;
		}
	}
	if (libraries->count == MAX_LIBRARIES) {
		source_explain_more(&libraries->trouble, "too-many", "",
				    "only %d libraries are probed at a time", MAX_LIBRARIES);
		return false;
	}
	fresh.is_system = is_in_our_root(opened, &fresh.status);
	opened->library = &libraries->items[libraries->count++];
	*opened->library = fresh;
	return true;
}

/* Returns the file's entry, or NULL. */
// NOLINTNEXTLINE(misc-no-recursion): a neighbour leads no further than to what it needs
static struct library *see_file(struct libraries *libraries, const struct mapping *mapping,
				const char *neighbour)
{
	struct opened opened = { libraries, mapping, neighbour ?: mapping_name(mapping),
				 .fd = mapping_open(mapping, neighbour) };
	const char *name;

	if (opened.fd < 0)
		return NULL;
	if (find_library(&opened) && elf_file_open(&opened.file, opened.fd)) {
		hooks_probe_all(&opened);
		/* A vendor's libEGL can be an empty stub, in front of a library of any name. */
		for (size_t i = 0; !opened.library->link_count && i < MAX_NEEDED &&
				   !strncmp(opened.name, "libEGL.so", 9) &&
				   (name = elf_file_needed(&opened.file, i));
		     i++)
			if (!strchr(name, '/') && strncmp(name, "libEGL.so", 9) != 0)
				see_file(libraries, mapping, name);
		elf_file_close(&opened.file);
	}
	close(opened.fd);
	return opened.library;
}

void libraries_see(struct libraries *libraries, const struct mapping *mapping)
{
	size_t known = libraries->count;
	const struct library *library =
		is_wanted(mapping_name(mapping)) ? see_file(libraries, mapping, NULL) : NULL;

	/* Its first frame may follow its device within milliseconds. */
	if (library && library->present_slot)
		libraries->run->prober->prepare(libraries->run->prober, "on_present");
	if (library && library->is_system && libraries->count > known)
		for (size_t i = 0; i < ARRAY_SIZE(neighbours); i++)
			see_file(libraries, mapping, neighbours[i]);
}

struct vulkan_search {
	struct libraries *libraries;
	u32 slot;
	u64 address;
};

static void find_slot(void *context, const struct mapping *mapping)
{
	struct vulkan_search *search = context;
	const struct library *loader =
		mapping->executable && !strncmp(mapping_name(mapping), "libvulkan.so", 12) ?
			see_file(search->libraries, mapping, NULL) :
			NULL;

	if (loader)
		search->slot = loader->present_slot;
}

/* The address is the process's word, and the probe is for all: so it must be a function of Vulkan's. */
static void probe_present(void *context, const struct mapping *mapping)
{
	const struct vulkan_search *search = context;
	struct opened opened = { search->libraries, mapping, mapping_name(mapping) };
	u64 offset = search->address - mapping->start + mapping->offset;

	if (!mapping->executable || search->address < mapping->start ||
	    search->address >= mapping->end || (opened.fd = mapping_open(mapping, NULL)) < 0)
		return;
	if (elf_file_open(&opened.file, opened.fd)) {
		bool is_driver = elf_file_export(&opened.file, "vk_icdGetInstanceProcAddr");

		if (is_driver || elf_file_export(&opened.file, "*Get*ProcAddr") ||
		    elf_file_export(&opened.file, "*NegotiateLoaderLayerInterfaceVersion"))
			find_library(&opened);
		if (opened.library && !opened.library->has_vulkan &&
		    elf_file_starts_function(&opened.file, offset))
			opened.library->has_vulkan = hooks_probe(
				&opened, is_driver ? "on_present" : "on_layer_present", offset);
		elf_file_close(&opened.file);
	}
	close(opened.fd);
}

void libraries_see_vulkan(struct libraries *libraries, u32 pid, u64 table)
{
	struct vulkan_search search = { libraries };

	mappings_of(pid, find_slot, &search);
	search.address = search.slot ? vulkan_present_address(pid, table, search.slot) : 0;
	if (search.address)
		mappings_of(pid, probe_present, &search);
}

bool libraries_find_orphans(struct libraries *libraries)
{
	bool any = false;

	for (struct library *library = libraries->items;
	     library < libraries->items + libraries->count; library++) {
		if (!library->is_system && !files_exist("/proc/%u/exe", library->user)) {
			library->user = 0;
			any = true;
		}
	}
	return any;
}

static void library_close(const struct library *library)
{
	for (unsigned int i = 0; i < library->link_count; i++)
		bpf_link__destroy(library->links[i]);
}

void libraries_drop_orphans(struct libraries *libraries)
{
	for (size_t i = libraries->count; i--;) {
		if (libraries->items[i].user)
			continue;
		library_close(&libraries->items[i]);
		libraries->items[i] = libraries->items[--libraries->count];
	}
}

void libraries_close(struct libraries *libraries)
{
	while (libraries->count)
		library_close(&libraries->items[--libraries->count]);
}
