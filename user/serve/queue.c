// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "serve/folder.h"
#include "serve/privileges.h"
#include "serve/spool.h"

#define for_each_parcel(parcel, queue)                                               \
	for (struct parcel *parcel = TAILQ_FIRST(&(queue)->parcels), *parcel##_next; \
	     parcel && (parcel##_next = TAILQ_NEXT(parcel, link), true); parcel = parcel##_next)

static void weigh(struct queue *queue, const struct parcel *parcel, int sign)
{
	if (parcel->spooled)
		queue->spool_bytes += (u64)sign * spool_room_for(parcel);
	else
		queue->memory_bytes += (u64)sign * parcel->length;
	queue->counts->queued_bytes += (unsigned long)sign * parcel->length;
}

static void forget(struct queue *queue, struct parcel *parcel)
{
	weigh(queue, parcel, -1);
	TAILQ_REMOVE(&queue->parcels, parcel, link);
	free(parcel->bytes);
	free(parcel);
}

/* The totals that `parcel` makes up for. */
static struct parcel *totals_before(struct parcel *parcel)
{
	struct parcel *other = parcel;

	while (parcel->totals && (other = TAILQ_PREV(other, parcels, link)) &&
	       other->run == parcel->run)
		if (other->totals && other->route == parcel->route)
			return other;
	return NULL;
}

void queue_remove(struct queue *queue, struct parcel *parcel, enum push_outcome outcome)
{
	if (parcel->spooled)
		spool_remove(queue->spool, parcel);
	queue->counts->pushes[outcome]++;
	forget(queue, parcel);
}

static bool append(struct queue *queue, const struct parcel *model)
{
	struct parcel *parcel = malloc(sizeof(*parcel)), *earlier;

	if (!parcel)
		return false;
	*parcel = *model;
	TAILQ_INSERT_TAIL(&queue->parcels, parcel, link);
	weigh(queue, parcel, 1);
	queue->next_number = parcel->number + 1;
	earlier = totals_before(parcel);
	if (earlier)
		earlier->superseded = true;
	return true;
}

/* Frees room in the spool or in memory. false if there is nothing to drop. */
static bool drop_one(struct queue *queue, bool spooled, bool only_superseded)
{
	struct parcel *oldest = NULL;

	for_each_parcel(parcel, queue) {
		if (parcel->taken || parcel->spooled != spooled)
			continue;
		if (parcel->superseded) {
			oldest = parcel;
			break;
		}
		/* The newest stays, even if it alone is past the cap. */
		if (!oldest && !only_superseded && TAILQ_NEXT(parcel, link))
			oldest = parcel;
	}
	if (oldest)
		queue_remove(queue, oldest, PUSH_DROPPED);
	return oldest;
}

static bool make_room_in_spool(struct queue *queue, u64 room)
{
	while (queue->spool_bytes + room > queue->options->spool_bytes)
		if (room > queue->options->spool_bytes || !drop_one(queue, true, false))
			return false;
	return true;
}

static int move_to_spool(struct queue *queue, struct parcel *parcel)
{
	int error = -EFBIG;

	/* What a failed disk has left in memory takes no room from later totals. */
	if (parcel->superseded && queue->spool_error)
		return 0;
	/* On a full disk too, the newest totals are worth more than the oldest. */
	if (make_room_in_spool(queue, spool_room_for(parcel)))
		do
			error = spool_write(queue->spool, parcel);
		while ((error == -ENOSPC || error == -EDQUOT) && drop_one(queue, true, true));
	if (error)
		return error;
	weigh(queue, parcel, -1);
	parcel->spooled = true;
	weigh(queue, parcel, 1);
	if (!parcel->taken)
		queue_give_back(parcel);
	return 0;
}

void queue_spool(struct queue *queue)
{
	int error = 0;

	if (queue->spool < 0 || !queue->memory_bytes)
		return;
	/* From the newest back. Making room removes only what is in the spool already. */
	for (struct parcel *parcel = TAILQ_LAST(&queue->parcels, parcels); parcel && !error;
	     parcel = TAILQ_PREV(parcel, parcels, link))
		if (!parcel->spooled)
			error = move_to_spool(queue, parcel);
	if (error && error != queue->spool_error)
		log_note("cannot write to %s: %s; pushes wait in memory until %s",
			 queue->options->spool_path, strerror(-error),
			 error == -EFBIG ? "--spool-size is raised" : "that is mended");
	else if (!error && queue->spool_error)
		log_note("%s is being written again", queue->options->spool_path);
	queue->spool_error = error;
}

void queue_add(struct queue *queue, enum route route, bool totals, char *bytes, size_t length)
{
	const struct parcel parcel = { .number = queue->next_number,
				       queue->run,
				       route,
				       totals,
				       .length = length,
				       .bytes = bytes };

	if (!bytes || !append(queue, &parcel)) {
		free(bytes);
		queue->counts->pushes[PUSH_DROPPED]++;
	}
	if (queue->memory_bytes > QUEUE_MEMORY_BYTES)
		queue_spool(queue);
	while (queue->memory_bytes > QUEUE_MEMORY_BYTES && drop_one(queue, false, false))
		;
}

struct parcel *queue_take(struct queue *queue, enum route route)
{
	for_each_parcel(parcel, queue) {
		int error;

		if (parcel->route != route)
			continue;
		error = parcel->bytes ? 0 : spool_read(queue->spool, parcel);
		if (!error) {
			parcel->taken = true;
			return parcel;
		}
		/* These pass, and the next push tries again. */
		if (error == -ENOMEM || error == -EMFILE || error == -ENFILE)
			return NULL;
		log_note("a push in %s is left out: %s", queue->options->spool_path,
			 error == -EBADMSG ? "its file is damaged" : strerror(-error));
		queue_remove(queue, parcel, PUSH_DAMAGED);
	}
	return NULL;
}

void queue_give_back(struct parcel *parcel)
{
	parcel->taken = false;
	if (parcel->spooled) {
		free(parcel->bytes);
		parcel->bytes = NULL;
	}
}

void queue_drop_superseded(struct queue *queue)
{
	while (drop_one(queue, false, true))
		;
}

static void take_up(void *queue, const char *name, u64 bytes)
{
	struct parcel parcel;

	if (spool_recognise(name, bytes, &parcel))
		append(queue, &parcel);
}

int queue_open(struct queue *queue, const struct push_options *options,
	       struct network_counts *counts)
{
	*queue = (struct queue){ .options = options, counts, -1 };
	TAILQ_INIT(&queue->parcels);
	if (!options->spool_path)
		return 0;
	queue->spool = folder_open("--spool", options->spool_path, SPOOL_FOLDER);
	if (queue->spool < 0)
		return queue->spool;
	privileges_hand_over(queue->spool);
	folder_each(queue->spool, take_up, queue);
	queue->run = queue->next_number;
	make_room_in_spool(queue, 0);
	return 0;
}

void queue_close(struct queue *queue)
{
	for_each_parcel(parcel, queue)
		forget(queue, parcel);
	if (queue->spool >= 0)
		close(queue->spool);
}
