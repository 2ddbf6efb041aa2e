// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Opens kbase's device as a monitor, learns the GPU, and chooses the interface to its counters. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "drivers/counters/reader.h"

#define CHECK_JOB_MANAGER 0xc0048000
#define CHECK_CSF 0xc0048034
#define SET_FLAGS 0x40048001
#define GET_PROPERTIES 0x40108003
#define MONITOR_ONLY 2

#define LEGACY_CHECK 0
#define LEGACY_PROPERTIES 526
#define LEGACY_SET_FLAGS 530

#define VERSION(major, minor) ((u32)(major) << 16 | (minor))

enum property {
	PROPERTY_SLICES = 15,
	PROPERTY_CORE_MASK = 25,
	PROPERTY_L2_FEATURES = 29,
	PROPERTY_GPU_ID = 55,
	PROPERTY_CORE_GROUPS = 62,
};

struct device {
	int fd;
	u32 version;
	u32 core_groups;
	bool legacy;
};

int kbase_legacy_call(int device, u32 number, u32 *argument, size_t size)
{
	int error;

	argument[0] = number;
	error = reader_call(device, _IOC(_IOC_READ | _IOC_WRITE, 0x80, 0, size) | number, argument);
	return error < 0 ? error : argument[0] ? -EINVAL : 0;
}

/* A driver refuses the checks that it lacks. Given a version, it would hide a higher one. */
static int check_version(struct reader *reader, struct device *device)
{
	u32 legacy[4] = { 0 }, version = 0;
	int error = reader_call(device->fd, CHECK_JOB_MANAGER, &version);

	if (error < 0) {
		error = reader_call(device->fd, CHECK_CSF, &version);
		reader->csf = error >= 0;
	}
	if (error < 0) {
		device->legacy = true;
		error = kbase_legacy_call(device->fd, LEGACY_CHECK, legacy, sizeof(legacy));
		version = legacy[2];
	}
	device->version = VERSION(version & 0xffff, version >> 16);
	return error < 0 ? error : 0;
}

static int read_legacy_properties(struct reader *reader, struct device *device)
{
	u32 flags[4] = { [2] = MONITOR_ONLY }, words[536 / 4] = { 0 };
	int error = kbase_legacy_call(device->fd, LEGACY_SET_FLAGS, flags, sizeof(flags)) ?:
			    kbase_legacy_call(device->fd, LEGACY_PROPERTIES, words, sizeof(words));

	reader->slices = ((u8 *)words)[58];
	reader->core_mask = words[104 / 4] | (u64)words[108 / 4] << 32;
	reader->l2_features = words[136 / 4];
	reader->gpu_id = words[240 / 4];
	device->core_groups = words[268 / 4];
	return error;
}

/* A packed list: a key that holds an id and a size, and then the value. */
static void parse_properties(struct reader *reader, struct device *device, const u8 *at,
			     const u8 *end)
{
	while (end - at > 4) {
		u64 value = 0;
		u32 key;

		memcpy(&key, at, sizeof(key));
		at += sizeof(key);
		if (end - at < 1 << (key & 3))
			return;
		memcpy(&value, at, 1U << (key & 3));
		at += 1 << (key & 3);
		if (key >> 2 == PROPERTY_SLICES)
			reader->slices = (u8)value;
		else if (key >> 2 == PROPERTY_CORE_MASK)
			reader->core_mask = value;
		else if (key >> 2 == PROPERTY_L2_FEATURES)
			reader->l2_features = (u32)value;
		else if (key >> 2 == PROPERTY_GPU_ID)
			reader->gpu_id = value;
		else if (key >> 2 == PROPERTY_CORE_GROUPS)
			device->core_groups = (u8)value;
	}
}

static int read_properties(struct reader *reader, struct device *device)
{
	struct {
		u64 buffer;
		u32 size, flags;
	} query = { 0 };
	int size = reader_call(device->fd, SET_FLAGS, &(u32){ MONITOR_ONLY });
	u8 *list;

	size = size < 0 ? size : reader_call(device->fd, GET_PROPERTIES, &query);
	if (size < 0)
		return size;
	list = calloc(1, (size_t)size + 1);
	if (!list)
		return -ENOMEM;
	query.buffer = (uintptr_t)list;
	query.size = (u32)size;
	size = reader_call(device->fd, GET_PROPERTIES, &query);
	parse_properties(reader, device, list, list + query.size);
	free(list);
	return size < 0 ? size : 0;
}

/*
 * kinstr_prfcnt loses samples before r42, and vinstr is gone from r47. A vendor's build may lack
 * either, so the other is tried too.
 */
static int open_interface(struct reader *reader, const struct device *device, u32 period_ns)
{
	bool prefers_kinstr = device->version >= (reader->csf ? VERSION(1, 17) : VERSION(11, 37));
	bool has_kinstr = device->version >= (reader->csf ? VERSION(1, 10) : VERSION(11, 34));
	int first_error = 0;

	for (int turn = 0; turn < 1 + has_kinstr; turn++) {
		int error = prefers_kinstr == !turn ?
				    kinstr_open(reader, device->fd, period_ns) :
				    vinstr_open(reader, device->fd, period_ns, device->legacy);

		if (!error) {
			fcntl(reader->fd, F_SETFD, FD_CLOEXEC);
			return 0;
		}
		first_error = first_error ?: error;
		reader_close(reader);
	}
	return first_error;
}

static int refused(const struct kernel_gpu *gpu, const char *what, int error, struct source *why)
{
	source_explain(why, "refused",
		       error == -EACCES ? "on Android, run it from adb shell" :
					  "look for the driver's reason in dmesg",
		       "the driver of %s refuses %s: %s", gpu->name, what, strerror(-error));
	return error;
}

static int open_on(struct reader *reader, struct device *device, const struct kernel_gpu *gpu,
		   u32 period_ns, struct source *why)
{
	int error = check_version(reader, device);

	error = error ?:
			(device->legacy ? read_legacy_properties : read_properties)(reader, device);
	if (error)
		return refused(gpu, "to tell its properties", error, why);
	/* Only a T600 or T620 has two groups, and each has an L2. */
	if (device->core_groups == 2)
		reader->slices = 2;
	error = reader_identify(reader, gpu, why);
	if (error)
		return error;
	reader->holds_awake = !reader->csf && device->version < VERSION(11, 13);
	reader->flushes_caches = !reader->csf && device->version < VERSION(11, 29);
	error = open_interface(reader, device, period_ns);
	return error ? refused(gpu, "a reader of its counters", error, why) : 0;
}

int kbase_reader_open(struct reader *reader, const struct kernel_gpu *gpu, u32 period_ns,
		      struct source *why)
{
	struct device device = { reader_open_device(gpu->name, why) };
	int error = device.fd < 0 ? device.fd : open_on(reader, &device, gpu, period_ns, why);

	/* A reader has its own descriptor. */
	if (device.fd >= 0)
		close(device.fd);
	return error;
}
