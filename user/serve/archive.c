// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pftrace.pb-c.h"
#include "serve/folder.h"
#include "util/log.h"

#define PREFIX "hitch-"
/* A summary's packet always has a length of two bytes, behind its tag. */
#define HEAD_BYTES 3
#define SUMMARY_MAX_BYTES (1 << 14)

struct file_name {
	char text[48];
};

static struct file_name name_of(u64 id)
{
	struct file_name name;

	snprintf(name.text, sizeof(name.text), PREFIX "%06llu.pftrace", id);
	return name;
}

/* NULL if the file is damaged or gone. */
static json_t *read_summary(const struct archive *archive, u64 id)
{
	FILE *file = folder_read(archive->folder, name_of(id).text);
	u8 bytes[HEAD_BYTES + SUMMARY_MAX_BYTES];
	Pftrace__File *head = NULL;
	json_t *summary = NULL;

	if (!file)
		return NULL;
	if (fread(bytes, HEAD_BYTES, 1, file) == 1) {
		size_t length = (bytes[1] & 0x7fU) | (bytes[2] & 0x7fU) << 7;

		if (fread(bytes + HEAD_BYTES, length, 1, file) == 1)
			head = pftrace__file__unpack(NULL, HEAD_BYTES + length, bytes);
	}
	if (head && head->packet->has_hitch)
		summary = json_loadb((char *)head->packet->hitch.data, head->packet->hitch.len, 0,
				     NULL);
	pftrace__file__free_unpacked(head, NULL);
	fclose(file);
	return summary;
}

/* Of the others, how many are later or how many of its trigger are worse: whichever is less. */
static size_t rank_of(const struct archive *archive, size_t at)
{
	const struct archived *record = &archive->records[at];
	size_t later = archive->count - 1 - at, worse = 0;

	if (record->trigger == TRIGGERS)
		return SIZE_MAX;
	for (size_t i = 0; i < archive->count; i++)
		worse += archive->records[i].trigger == record->trigger &&
			 (archive->records[i].seconds > record->seconds ||
			  (archive->records[i].seconds == record->seconds && i > at));
	return later < worse ? later : worse;
}

static void remove_at(struct archive *archive, size_t at)
{
	struct archived *record = &archive->records[at];

	unlinkat(archive->folder, name_of(record->id).text, 0);
	archive->used_bytes -= folder_room_for(record->bytes);
	memmove(record, record + 1, (--archive->count - at) * sizeof(*record));
}

/* Its owner may have fetched some, and deleted them. */
static void forget_the_missing(struct archive *archive)
{
	for (size_t at = archive->count; at--;)
		if (faccessat(archive->folder, name_of(archive->records[at].id).text, F_OK, 0) &&
		    errno == ENOENT)
			remove_at(archive, at);
}

/* Of equal ranks, one of the lesser trigger goes. The newest stays. */
static void keep_to_the_cap(struct archive *archive)
{
	while (archive->count > 1 &&
	       (archive->used_bytes > archive->cap_bytes || archive->count > ARCHIVE_MAX_RECORDS)) {
		size_t leaving = 0, highest = 0;

		for (size_t at = 0; at < archive->count - 1; at++) {
			size_t rank = rank_of(archive, at);

			if (!at || rank > highest ||
			    (rank == highest &&
			     archive->records[at].trigger < archive->records[leaving].trigger)) {
				highest = rank;
				leaving = at;
			}
		}
		remove_at(archive, leaving);
	}
}

static bool note(struct archive *archive, u64 id, u64 bytes, const json_t *summary)
{
	const char *name = json_string_value(json_object_get(summary, "trigger")) ?: "";
	struct archived *grown = reallocarray(archive->records, archive->count + 1, sizeof(*grown));
	size_t at = archive->count;
	enum trigger trigger = 0;

	if (!grown)
		return false;
	while (trigger < TRIGGERS && strcmp(name, trigger_names[trigger]) != 0)
		trigger++;
	for (; at && grown[at - 1].id > id; at--)
		grown[at] = grown[at - 1];
	grown[at] = (struct archived){ id, bytes, trigger,
				       json_number_value(json_object_get(summary, "seconds")) };
	archive->records = grown;
	archive->count++;
	archive->used_bytes += folder_room_for(bytes);
	archive->next_id = later_of(archive->next_id, id + 1);
	return true;
}

int archive_add(struct archive *archive, const json_t *summary, const char *timeline, size_t length)
{
	Pftrace__Packet packet = PFTRACE__PACKET__INIT;
	Pftrace__File head = PFTRACE__FILE__INIT;
	u8 packed[HEAD_BYTES + SUMMARY_MAX_BYTES];
	char text[SUMMARY_MAX_BYTES - 32];
	u64 id = archive->next_id, bytes;
	int error;

	packet.has_hitch = true;
	packet.hitch = (ProtobufCBinaryData){ json_dumpb(summary, text, sizeof(text),
							 JSON_COMPACT | JSON_REAL_PRECISION(15)),
					      (u8 *)text };
	packet.sequence = 1;
	head.packet = &packet;
	bytes = pftrace__file__get_packed_size(&head) + length;
	if (packet.hitch.len > sizeof(text) || folder_room_for(bytes) > archive->cap_bytes)
		return -EFBIG;
	forget_the_missing(archive);
	if (!note(archive, id, bytes, summary))
		return -ENOMEM;
	keep_to_the_cap(archive);
	error = folder_write(archive->folder, name_of(id).text, packed,
			     pftrace__file__pack(&head, packed), timeline, length);
	if (error) {
		remove_at(archive, archive->count - 1);
		archive->next_id = id;
	}
	return error;
}

int archive_write_list(const struct archive *archive, FILE *out)
{
	const char *separator = "\n";

	fputs("{\"format\":\"gpu-top-hitches/1\",\"hitches\":[", out);
	for (size_t at = archive->count; at--;) {
		const struct archived *record = &archive->records[at];
		json_t *summary = read_summary(archive, record->id);

		if (json_object_set_new(summary, "bytes",
					json_integer((json_int_t)record->bytes)) ||
		    json_object_set_new(summary, "id", json_integer((json_int_t)record->id))) {
			json_decref(summary);
			continue;
		}
		fputs(separator, out);
		json_dumpf(summary, out,
			   JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
		json_decref(summary);
		separator = ",\n";
	}
	fputs("]}\n", out);
	return 0;
}

int archive_write_record(const struct archive *archive, u64 id, FILE *out)
{
	char bytes[8192];
	FILE *file = NULL;
	size_t length;
	int error;

	for (size_t at = 0; at < archive->count && !file; at++)
		if (archive->records[at].id == id)
			file = folder_read(archive->folder, name_of(id).text);
	if (!file)
		return -ENOENT;
	while ((length = fread(bytes, 1, sizeof(bytes), file)))
		fwrite(bytes, 1, length, out);
	error = ferror(file) ? -EIO : 0;
	fclose(file);
	return error;
}

static void take_up(void *archive, const char *name, u64 bytes)
{
	u64 id = strncmp(name, PREFIX, strlen(PREFIX)) ? 0 :
							 strtoull(name + strlen(PREFIX), NULL, 10);
	json_t *summary;

	if (!id || id >= 1ULL << 53 || strcmp(name, name_of(id).text) != 0)
		return;
	summary = read_summary(archive, id);
	note(archive, id, bytes, summary);
	json_decref(summary);
}

int archive_open(struct archive *archive, const char *path, u64 cap_bytes)
{
	*archive =
		(struct archive){ folder_open("--hitches", path, NULL), cap_bytes, .next_id = 1 };
	if (archive->folder < 0)
		return archive->folder;
	if (faccessat(archive->folder, ".", W_OK | X_OK, AT_EACCESS))
		return log_error(-EINVAL,
				 "--hitches %s: %s; name a folder that gpu-top may write to", path,
				 strerror(errno));
	folder_each(archive->folder, take_up, archive);
	keep_to_the_cap(archive);
	return 0;
}

void archive_close(struct archive *archive)
{
	if (archive->folder >= 0)
		close(archive->folder);
	free(archive->records);
}
