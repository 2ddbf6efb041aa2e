/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Parcels as files, in the format gpu-top-spool/1. Errors are returned silently. */
#pragma once

#include "serve/parcel.h"

/* The folder inside --spool DIR, which alone belongs to the network process. */
#define SPOOL_FOLDER "pushes"

/* What a parcel takes of the cap. */
u64 spool_room_for(const struct parcel *parcel);

int spool_write(int folder, const struct parcel *parcel);

/* Gives it its bytes. -EBADMSG if the file is damaged. */
int spool_read(int folder, struct parcel *parcel);
void spool_remove(int folder, const struct parcel *parcel);

/* Describes the parcel that a file holds. false if that is no name of ours. */
bool spool_recognise(const char *name, u64 bytes, struct parcel *parcel);
