# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# A weak reference takes nothing from an archive, so name the commands and drivers that exist.
NAMED := $(shell grep -rhoP '^const struct (command|driver) \K\w+(?= =)|^int \K(watch_open_\w+|\w+_feed_open)\b' user --include=*.c)
$(BUILD)/gpu-top: private LDLIBS += $(addprefix -u ,$(NAMED))
$(BUILD)/tests/%: private LDLIBS += $(addprefix -u ,$(NAMED))
