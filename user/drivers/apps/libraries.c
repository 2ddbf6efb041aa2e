// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/libraries.h"

#include <bpf/libbpf.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "drivers/apps/vulkan.h"
#include "kernel/kernel.h"
#include "model/app.h"
#include "util/files.h"

#define MAX_NEEDED 16

/* An overlay such as MangoHud exports the same functions, and calls these. */
static const char *const wanted_names[] = {
	"libEGL.so*", "libEGL_*",      "lib[mM]ali*",		"libGLX.so*",
	"libGL.so*",  "libvulkan.so*", "libwayland-client.so*", "libgui.so*",
};

/* Where one of the system's libraries is in use, the next app may use another from its first frame. */
static const char *const neighbours[] = { "libwayland-client.so.0", "libEGL.so.1", "libGLX.so.0",
					  "libvulkan.so.1" };

struct opened {
	struct libraries *libraries;
	const struct mapping *mapping;
	const char *name;
	struct library *library;
	struct elf_file file;
	int fd;
};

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

/* An arm64 kernel refuses 32-bit code. An Arm one takes Thumb code, and then steps it wrongly. */
static bool can_probe(const struct opened *opened)
{
	const char *machine = opened->libraries->run->kernel->machine;
	bool is_arm64 = !strcmp(machine, "aarch64") || !strcmp(machine, "armv8l");

	if (opened->file.is_64_bit && (is_arm64 || !strcmp(machine, "x86_64")) &&
	    opened->file.machine == (is_arm64 ? EM_AARCH64 : EM_X86_64))
		return true;
	source_explain_more(&opened->libraries->trouble, "cannot-probe", "",
			    "apps that use %s code go unseen, unless they commit to KMS themselves",
			    opened->file.is_64_bit ? "this CPU's" : "32-bit");
	return false;
}

static bool probe(const struct opened *opened, const char *program, u64 offset)
{
	struct libraries *libraries = opened->libraries;
	struct prober *prober = libraries->run->prober;
	struct library *library = opened->library;
	struct source why = { 0 };
	struct bpf_link *link;
	char path[32];

	for (unsigned int i = 0; i < library->link_count; i++)
		if (library->offsets[i] == offset)
			return true;
	if (!offset || library->link_count == LIBRARY_LINKS || !can_probe(opened))
		return false;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", opened->fd);
	link = prober->attach(prober, program, path, offset, &why);
	if (why.why[0])
		source_explain_more(&libraries->trouble, why.code, why.remedy, "%s%s",
				    link ? "no CPU times: " : "", why.why);
	if (!link)
		return false;
	library->offsets[library->link_count] = offset;
	library->links[library->link_count++] = link;
	libraries->links++;
	return true;
}

static bool probe_exports(const struct opened *opened, const char *program, const char *pattern)
{
	u64 offsets[4];
	size_t count = elf_file_exports(&opened->file, pattern, offsets, ARRAY_SIZE(offsets));
	bool any = false;

	for (size_t i = 0; i < count; i++)
		any |= probe(opened, program, offsets[i]);
	return any;
}

static bool needs(const struct elf_file *file, const char *prefix)
{
	const char *name;

	for (size_t i = 0; i < MAX_NEEDED && (name = elf_file_needed(file, i)); i++)
		if (!strncmp(name, prefix, strlen(prefix)))
			return true;
	return false;
}

static void probe_functions(const struct opened *opened)
{
	const struct elf_file *file = &opened->file;

	probe_exports(opened, "on_queue_buffer", "_ZN7android7Surface11queueBuffer*");
	/* On Android, GL and Vulkan both end there. */
	if (!strncmp(opened->mapping->path, "/system/", 8) ||
	    !strncmp(opened->mapping->path, "/vendor/", 8))
		return;
	/* glvnd's own library has the plain swap, and hands out its vendors' other two directly. */
	if (!elf_file_export(file, "__egl_Main")) {
		probe_exports(opened, "on_swap", "eglSwapBuffers");
	} else if (file->is_64_bit) {
		probe(opened, "on_swap", elf_file_listed(file, "eglSwapBuffersWithDamageKHR"));
		probe(opened, "on_swap", elf_file_listed(file, "eglSwapBuffersWithDamageEXT"));
	}
	probe_exports(opened, "on_swap", "eglSwapBuffersWithDamage???");
	if (!needs(file, "libGLX.so"))
		probe_exports(opened, "on_swap", "glXSwapBuffers");
	if (elf_file_export(file, "wl_proxy_marshal_array_flags") ?
		    probe_exports(opened, "on_request", "wl_proxy_marshal_array_flags") :
		    probe_exports(opened, "on_old_request",
				  "wl_proxy_marshal_array_constructor_versioned"))
		apps_of(opened->libraries->run->model)->sees_clients = true;
	if (strncmp(opened->name, "libvulkan.so", 12) != 0)
		return;
	opened->library->present_slot = vulkan_present_slot(file);
	if (opened->library->present_slot)
		probe_exports(opened, "on_device_queue", "vkGetDeviceQueue*");
	else if (probe_exports(opened, "on_layer_present", "vkQueuePresentKHR"))
		source_explain_more(
			&opened->libraries->trouble, "unknown-layout", "",
			"with this Vulkan loader, apps that look up their functions go unseen");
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
		probe_functions(&opened);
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
			opened.library->has_vulkan = probe(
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
