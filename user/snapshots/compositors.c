// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/compositors.h"

#include <string.h>

#include "model/types.h"

bool compositor_is_known(const char *name)
{
	static const char *const names[] = {
		"weston",   "sway",	"cage",		  "labwc",	 "wayfire",
		"Hyprland", "phoc",	"gamescope",	  "gnome-shell", "kwin_wayland",
		"Xorg",	    "Xwayland", "surfaceflinger",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return strstr(name, "composer"); /* Android's, under each vendor's name */
}
