/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Gives up what attaching needs. */
#pragma once

/*
 * Leaves this process with no capability and no way to gain one, and as `nobody` if it was root.
 * Reports its own failure.
 */
int privileges_drop(void);

/* Before that: gives an open folder to the user that this process is going to be. */
void privileges_hand_over(int fd);
