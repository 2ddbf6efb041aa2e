// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * A file's name says all that the queue needs, so a start reads none of them. Its first line has the
 * format and a checksum, and the rest is the request's body.
 */
#include "serve/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "serve/folder.h"

#define HEAD "gpu-top-spool/1 %08lx\n"
#define HEAD_BYTES 25
/* Far above the largest push that the caps on series allow. */
#define LARGEST_BYTES (32 << 20)

struct text {
	char text[80];
};

static struct text name_of(const struct parcel *parcel)
{
	static const char *const routes[ROUTES] = { "write", "otlp", "log" };
	struct text name;

	snprintf(name.text, sizeof(name.text), "%016llx-%016llx-%s.%s", parcel->number, parcel->run,
		 parcel->totals ? "totals" : "once", routes[parcel->route]);
	return name;
}

static struct text head_of(const struct parcel *parcel)
{
	struct text head;

	snprintf(head.text, sizeof(head.text), HEAD,
		 crc32_z(0, (const Bytef *)parcel->bytes, parcel->length));
	return head;
}

u64 spool_room_for(const struct parcel *parcel)
{
	return folder_room_for(HEAD_BYTES + parcel->length);
}

int spool_write(int folder, const struct parcel *parcel)
{
	return folder_write(folder, name_of(parcel).text, head_of(parcel).text, HEAD_BYTES,
			    parcel->bytes, parcel->length);
}

int spool_read(int folder, struct parcel *parcel)
{
	FILE *file = parcel->length ? folder_read(folder, name_of(parcel).text) : NULL;
	char head[HEAD_BYTES];
	int error;

	if (!file)
		return parcel->length ? -errno : -EBADMSG;
	parcel->bytes = malloc(parcel->length);
	error = parcel->bytes ? 0 : -ENOMEM;
	if (!error && (fread(head, sizeof(head), 1, file) != 1 ||
		       fread(parcel->bytes, parcel->length, 1, file) != 1 ||
		       memcmp(head, head_of(parcel).text, sizeof(head)) != 0))
		error = -EBADMSG;
	fclose(file);
	if (error) {
		free(parcel->bytes);
		parcel->bytes = NULL;
	}
	return error;
}

void spool_remove(int folder, const struct parcel *parcel)
{
	unlinkat(folder, name_of(parcel).text, 0);
}

bool spool_recognise(const char *name, u64 bytes, struct parcel *parcel)
{
	char *end;

	*parcel = (struct parcel){ .number = strtoull(name, &end, 16),
				   .totals = strstr(name, "totals"),
				   .spooled = true };
	parcel->run = *end ? strtoull(end + 1, NULL, 16) : 0;
	if (bytes > HEAD_BYTES && bytes < LARGEST_BYTES)
		parcel->length = (size_t)bytes - HEAD_BYTES;
	for (parcel->route = 0; parcel->route < ROUTES; parcel->route++)
		if (!strcmp(name, name_of(parcel).text))
			return parcel->number < 1ULL << 63;
	return false;
}
