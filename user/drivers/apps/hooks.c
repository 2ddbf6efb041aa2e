// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/hooks.h"

#include <string.h>

#include "drivers/apps/vulkan.h"
#include "kernel/kernel.h"
#include "model/app.h"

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

bool hooks_probe(const struct opened *opened, const char *program, u64 offset)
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
		any |= hooks_probe(opened, program, offsets[i]);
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

void hooks_probe_all(const struct opened *opened)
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
		hooks_probe(opened, "on_swap",
			    elf_file_listed(file, "eglSwapBuffersWithDamageKHR"));
		hooks_probe(opened, "on_swap",
			    elf_file_listed(file, "eglSwapBuffersWithDamageEXT"));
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
