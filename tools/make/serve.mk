# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
# What `serve` adds to the build. Snappy and OpenSSL are loaded when a push or an https URL needs
# them, so only their headers count here; a static build links snappy and has no TLS.

PROTOC_C ?= protoc-c
BUILD_TOOLS += $(PROTOC_C)
LIBRARIES += libprotobuf-c snappy
GENERATED += $(BUILD)/gen/wire.pb-c.h
OBJECTS += $(BUILD)/gen/wire.pb-c.o

ifdef STATIC
LDLIBS += -lsnappy -lstdc++
else
LIBRARIES += libevent_openssl libssl
endif

$(BUILD)/gen/%.pb-c.c $(BUILD)/gen/%.pb-c.h: user/views/prometheus/%.proto
	@mkdir -p $(@D)
	$(PROTOC_C) --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/gen/%.pb-c.o: $(BUILD)/gen/%.pb-c.c
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -c -o $@ $<
