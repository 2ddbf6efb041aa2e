// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Finding the functions that have no symbol, against what Debian's own libraries hand out. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "drivers/apps/vulkan.h"

/* The fronts of Vulkan's structs. What follows stays 0. */
struct instance_info {
	int type;
	void *rest[7];
};

struct queue_info {
	int type;
	void *next;
	uint32_t flags, family, count;
	const float *priorities;
};

struct device_info {
	int type;
	void *next;
	uint32_t flags, queue_count;
	const struct queue_info *queues;
	uint32_t layer_count;
	void *layers;
	uint32_t extension_count;
	const char *const *extensions;
	void *features;
};

static void *loader;

#define CALL(result, name, parameters) ((result(*) parameters)dlsym(loader, name))

/* Makes a device on lavapipe, and gives the address that an app would present with. */
static void *make_device(void)
{
	const char *extension = "VK_KHR_swapchain";
	struct queue_info queue = { 2, .count = 1, .priorities = &(float){ 1 } };
	struct device_info info = { 3, .queue_count = 1, .queues = &queue, .extension_count = 1,
				    .extensions = &extension };
	void *instance, *gpu, *device;
	glob_t found;

	if (glob("/usr/share/vulkan/icd.d/lvp_icd*.json", 0, NULL, &found) ||
	    setenv("VK_ICD_FILENAMES", found.gl_pathv[0], true) ||
	    CALL(int, "vkCreateInstance", (void *, void *, void **))(&(struct instance_info){ 1 },
								     NULL, &instance) ||
	    CALL(int, "vkEnumeratePhysicalDevices",
		 (void *, uint32_t *, void **))(instance, &(uint32_t){ 1 }, &gpu) < 0 ||
	    CALL(int, "vkCreateDevice", (void *, void *, void *, void **))(gpu, &info, NULL,
									   &device))
		return NULL;
	return CALL(void *, "vkGetDeviceProcAddr", (void *, const char *))(device,
									   "vkQueuePresentKHR");
}

static int open_loader(struct elf_file *file)
{
	Dl_info place;
	int fd;

	loader = dlopen("libvulkan.so.1", RTLD_NOW);
	assert_non_null(loader);
	assert_true(dladdr(dlsym(loader, "vkQueuePresentKHR"), &place));
	fd = open(place.dli_fname, O_RDONLY);
	assert_true(elf_file_open(file, fd));
	return fd;
}

static void a_running_apps_present_is_found_in_its_memory(void **state)
{
	struct elf_file file;
	int fd = open_loader(&file), ends[2];
	u32 slot = vulkan_present_slot(&file);
	void *present = NULL;
	pid_t app;
	u64 found;

	assert_int_equal(vulkan_present_address((u32)getpid(), 0, slot), 0);
	assert_int_equal(pipe(ends), 0);
	app = fork();
	if (!app) {
		present = make_device();
		if (write(ends[1], &present, sizeof(present)) > 0)
			pause();
		_exit(1);
	}
	close(ends[1]);
	assert_int_equal(read(ends[0], &present, sizeof(present)), sizeof(present));
	found = vulkan_present_address((u32)app, 0, slot);
	kill(app, SIGKILL);
	waitpid(app, NULL, 0);
	assert_non_null(present);
	assert_int_equal(found, (uintptr_t)present);
	elf_file_close(&file);
	close(fd);
}

static void only_the_start_of_a_function_may_be_probed(void **state)
{
	struct elf_file file;
	int fd = open_loader(&file);
	u64 start = elf_file_export(&file, "vkQueuePresentKHR");

	assert_true(elf_file_starts_function(&file, start));
	assert_false(elf_file_starts_function(&file, start + 4));
	elf_file_close(&file);
	close(fd);
}

static void a_library_that_is_cut_short_gives_nothing(void **state)
{
	static char bytes[8192];
	struct elf_file file;
	int whole = open_loader(&file), cut = memfd_create("cut", 0);

	elf_file_close(&file);
	assert_int_equal(write(cut, bytes, pread(whole, bytes, sizeof(bytes), 0)), sizeof(bytes));
	if (elf_file_open(&file, cut)) {
		assert_int_equal(vulkan_present_slot(&file), 0);
		assert_int_equal(elf_file_listed(&file, "vkQueuePresentKHR"), 0);
		elf_file_close(&file);
	}
	close(whole);
	close(cut);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_running_apps_present_is_found_in_its_memory),
		cmocka_unit_test(only_the_start_of_a_function_may_be_probed),
		cmocka_unit_test(a_library_that_is_cut_short_gives_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
