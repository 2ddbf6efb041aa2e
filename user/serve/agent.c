// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/agent.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/files.h"

#define BPF_READ_PERIOD_NS (10 * NS_PER_S)

/* Keys of the context, and the labels that they become. What changes at run time is left out. */
static const struct label device_facts[] = {
	{ "host", "host" },	{ "kernel", "kernel" }, { "machine", "machine" },
	{ "driver", "driver" }, { "gpu", "model" },
};

bool agent_uses_label(const char *key)
{
	static const char *const keys[] = { "version", "simulated", "source", "state",
					    "feed",    "code",	    "role",   "outcome" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(key, keys[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(device_facts); i++)
		if (!strcmp(key, device_facts[i].value))
			return true;
	return false;
}

void agent_instance(char *out, size_t size)
{
	/* The serial number tells apart boards whose image was cloned with its machine id. */
	static const char *const paths[] = { "/etc/machine-id",
					     "/sys/firmware/devicetree/base/serial-number",
					     "/sys/devices/soc0/serial_number" };
	u64 hash = 0xcbf29ce484222325ULL;
	bool found = false;
	char text[128];

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		ssize_t length = files_read(text, sizeof(text), "%s", paths[i]);

		if (length <= 0 || !strcmp(text, "uninitialized"))
			continue;
		found = true;
		for (ssize_t at = 0; at < length; at++)
			hash = (hash ^ (u8)text[at]) * 0x100000001b3ULL;
	}
	if (found || gethostname(out, size))
		snprintf(out, size, "%016llx", hash);
}

static void encode_one(struct encoder *encoder, const char *key, const char *text, double value)
{
	encoder_value(encoder, &(struct labels){ 1, { { key, text } } }, value);
}

static void encode_info(const struct snapshot *latest, struct encoder *encoder)
{
	struct labels labels = { 0 };

	encoder_family(encoder, "build_info", KIND_GAUGE, "The version of gpu-top; always 1.");
	encode_one(encoder, "version", GPU_TOP_VERSION, 1);

	encoder_family(encoder, "device_info", KIND_GAUGE, "What is being watched; always 1.");
	for (size_t i = 0; i < ARRAY_SIZE(device_facts); i++)
		labels_set(&labels, device_facts[i].value,
			   snapshot_context(latest, device_facts[i].key));
	if (json_is_true(json_object_get(latest->context, "simulated")))
		labels_set(&labels, "simulated", "true");
	encoder_value(encoder, &labels, 1);
}

static void encode_sources(const struct snapshot *latest, struct encoder *encoder)
{
	encoder_family(encoder, "source_state", KIND_GAUGE,
		       "1 for the state that a source is in: active, silent or missing.");
	for (size_t i = 0; i < latest->source_count; i++) {
		const struct source *source = &latest->sources[i];
		/* Most drivers are absent from any one device: one series each says enough. */
		enum source_state last = source->absent ? SOURCE_MISSING : SOURCE_ACTIVE;

		for (enum source_state state = SOURCE_MISSING; state <= last; state++) {
			struct labels labels = { 2,
						 { { "source", source->name },
						   { "state", source_state_name(state) } } };

			encoder_value(encoder, &labels, source->state == state);
		}
	}

	encoder_family(encoder, "source_info", KIND_GAUGE,
		       "The feed of a source whose driver is here, and the code of what it lacks.");
	for (size_t i = 0; i < latest->source_count; i++) {
		const struct source *source = &latest->sources[i];
		struct labels labels = { 3,
					 { { "code", source->code },
					   { "feed", source->feed },
					   { "source", source->name } } };

		if (!source->absent)
			encoder_value(encoder, &labels, 1);
	}

	encoder_family(encoder, "source_observed_seconds_total", KIND_COUNTER,
		       "Time for which a source was attached.");
	for (size_t i = 0; i < latest->source_count; i++)
		if (latest->sources[i].observed_ns)
			encode_one(encoder, "source", latest->sources[i].name,
				   (double)latest->sources[i].observed_ns / NS_PER_S);
}

/* Our own /proc, which $GPU_TOP_ROOT must not move. */
static bool read_own(int folder, const char *path, char *out, size_t size)
{
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, out, size - 1);

	if (fd >= 0)
		close(fd);
	out[length > 0 ? length : 0] = '\0';
	return length > 0;
}

static u64 number_after(const char *text, const char *marker)
{
	const char *at = strstr(text, marker);

	return at ? strtoull(at + strlen(marker), NULL, 10) : 0;
}

/* A program that is loaded on demand has two descriptors. */
static bool first_sight(json_t *seen, u64 id)
{
	char key[24];

	snprintf(key, sizeof(key), "%llu", id);
	return !json_object_get(seen, key) && !json_object_set_new(seen, key, json_true());
}

static void read_bpf_cost(struct agent *agent)
{
	u64 now_ns = clock_monotonic_ns(), run_ns = 0;
	struct dirent *entry;
	char text[1024];
	json_t *seen;
	DIR *folder;

	if (agent->bpf_read_at_ns && now_ns - agent->bpf_read_at_ns < BPF_READ_PERIOD_NS)
		return;
	folder = opendir("/proc/self/fdinfo");
	if (!folder)
		return;
	seen = json_object();
	agent->bpf_read_at_ns = now_ns;
	agent->bpf_program_bytes = 0;
	while ((entry = readdir(folder))) {
		if (!read_own(dirfd(folder), entry->d_name, text, sizeof(text)) ||
		    !strstr(text, "prog_type:") ||
		    !first_sight(seen, number_after(text, "prog_id:")))
			continue;
		agent->bpf_program_bytes += number_after(text, "memlock:");
		run_ns += number_after(text, "run_time_ns:");
	}
	agent->bpf_run_ns = later_of(agent->bpf_run_ns, run_ns);
	json_decref(seen);
	closedir(folder);
}

static void encode_cpu(struct encoder *encoder, const char *role, pid_t pid)
{
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		encode_one(encoder, "role", role, (double)clock_read_ns(clock) / NS_PER_S);
}

static void encode_memory(struct encoder *encoder, const char *role, const char *path)
{
	char text[128];

	if (read_own(AT_FDCWD, path, text, sizeof(text)))
		encode_one(encoder, "role", role,
			   (double)(number_after(text, " ") * getpagesize()));
}

/* A /proc that was mounted for another pid namespace has another process under that number. */
static bool proc_is_ours(void)
{
	char text[24] = "";

	return readlink("/proc/self", text, sizeof(text) - 1) > 0 &&
	       strtol(text, NULL, 10) == getpid();
}

static void encode_cost(struct agent *agent, const struct snapshot *latest, struct encoder *encoder)
{
	json_int_t map_bytes =
		json_integer_value(json_object_get(latest->context, "bpf_map_bytes"));
	char path[48];

	encoder_family(encoder, "agent_start_time_seconds", KIND_GAUGE,
		       "When gpu-top started, and its counters with it, as Unix time.");
	encoder_value(encoder, NULL, (double)agent->start_unix_ns / NS_PER_S);

	encoder_family(encoder, "agent_cpu_seconds_total", KIND_COUNTER,
		       "CPU time of each of gpu-top's processes, its BPF programs left out.");
	encode_cpu(encoder, "collector", 0);
	if (agent->network_pid)
		encode_cpu(encoder, "network", agent->network_pid);

	encoder_family(encoder, "agent_resident_memory_bytes", KIND_GAUGE,
		       "Resident memory of each of gpu-top's processes; both count shared pages.");
	encode_memory(encoder, "collector", "/proc/self/statm");
	snprintf(path, sizeof(path), "/proc/%d/statm", agent->network_pid);
	if (agent->network_pid && proc_is_ours())
		encode_memory(encoder, "network", path);

	read_bpf_cost(agent);
	encoder_family(encoder, "agent_bpf_memory_bytes", KIND_GAUGE,
		       "Kernel memory of gpu-top's BPF maps and programs.");
	/* Without programs of our own, the maps are those of whoever made our input. */
	if (agent->bpf_program_bytes)
		encoder_value(encoder, NULL, (double)map_bytes + (double)agent->bpf_program_bytes);
	encoder_family(encoder, "agent_bpf_run_seconds_total", KIND_COUNTER,
		       "Time in gpu-top's BPF programs while kernel.bpf_stats_enabled was 1.");
	if (agent->bpf_run_ns)
		encoder_value(encoder, NULL, (double)agent->bpf_run_ns / NS_PER_S);

	encoder_family(encoder, "agent_apps", KIND_GAUGE, "Apps that have series of their own.");
	encoder_value(encoder, NULL, (double)agent->apps);
	encoder_family(encoder, "agent_max_apps", KIND_GAUGE, "The limit that --max-apps sets.");
	encoder_value(encoder, NULL, agent->max_apps);
}

static void encode_network(const struct agent *agent, struct encoder *encoder)
{
	static const char *const requests[REQUEST_OUTCOMES] = { "served", "refused", "cut-off" };
	static const char *const pushes[PUSH_OUTCOMES] = { "sent", "retried", "rejected", "dropped",
							   "damaged" };

	encoder_family(encoder, "agent_requests_total", KIND_COUNTER,
		       "HTTP requests served or refused, and connections cut off by a limit.");
	for (size_t i = 0; agent->listens && i < REQUEST_OUTCOMES; i++)
		encode_one(encoder, "outcome", requests[i], (double)agent->counts->requests[i]);
	if (!agent->pushes)
		return;
	encoder_family(
		encoder, "agent_pushes_total", KIND_COUNTER,
		"Pushes sent, retried, rejected, dropped from the queue or damaged on disk.");
	for (size_t i = 0; i < PUSH_OUTCOMES; i++)
		encode_one(encoder, "outcome", pushes[i], (double)agent->counts->pushes[i]);
	encoder_family(encoder, "agent_push_queue_bytes", KIND_GAUGE,
		       "Pushes that wait to be sent.");
	encoder_value(encoder, NULL, (double)agent->counts->queued_bytes);
}

void agent_encode(struct agent *agent, const struct snapshot *latest, struct encoder *encoder)
{
	encode_info(latest, encoder);
	encode_sources(latest, encoder);
	encode_cost(agent, latest, encoder);
	encode_network(agent, encoder);
}
