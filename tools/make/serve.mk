# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# What `serve` adds to the build. Snappy and OpenSSL are loaded when a push or an https URL needs
# them, so only their headers count here; a static build links them.

PROTOC ?= protoc
BUILD_TOOLS += $(PROTOC) protoc-gen-c
LIBRARIES += libprotobuf-c snappy libevent_openssl libssl
GENERATED += $(BUILD)/gen/wire.pb-c.h $(BUILD)/gen/otlp.pb-c.h
OBJECTS += $(BUILD)/gen/wire.pb-c.o $(BUILD)/gen/otlp.pb-c.o

ifdef STATIC
LDLIBS += -lsnappy -lstdc++
endif

vpath %.proto $(dir $(shell find user -name '*.proto'))
$(BUILD)/gen/%.pb-c.c $(BUILD)/gen/%.pb-c.h: %.proto | $(BUILD)/checked
	@mkdir -p $(@D)
	$(PROTOC) --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/gen/%.pb-c.o: $(BUILD)/gen/%.pb-c.c $(BUILD)/CC.version
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -c -o $@ $<
