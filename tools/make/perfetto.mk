# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# What Perfetto's formats add to the build.

LIBRARIES += libzstd
GENERATED += $(BUILD)/gen/pftrace.pb-c.h $(BUILD)/gen/phone_config.pb-c.h
OBJECTS += $(BUILD)/gen/pftrace.pb-c.o $(BUILD)/gen/phone_config.pb-c.o
