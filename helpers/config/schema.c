#include "config/schema.h"

#include "config/address.h"
#include "config/grants.h"
#include "config/node.h"
#include "config/pool.h"
#include "config/quantity.h"
#include "config/words.h"

#include <string.h>
#include <sys/param.h>

#define MIB (1LL << 20)
#define GIB (1LL << 30)
#define TIB (1LL << 40)
#define DEFAULT_CPUS 4

/* clang-format off */
#define ITEM(...) (&(const struct field){__VA_ARGS__})
#define LIST_OF(reader) .shape = SHAPE_LIST, .item = ITEM(.read = (reader))
#define RECORD(members) .shape = SHAPE_RECORD, .fields = (members)
#define BOOLEAN(value) .shape = SHAPE_BOOLEAN, .read = read_boolean, .fallback = #value
#define NUMBER(reader, low, high) .shape = SHAPE_NUMBER, .read = (reader), .least = (low), .most = (high)
#define PORT NUMBER(read_integer, 1, 65535)
#define CHOICE(words) .read = read_choice, .choices = (words)

static const struct field mount[] = {
	{"host", .read = read_host_path, .required = true},
	{"guest", .read = read_guest_path, .same_as = "host"},
	{"writable", BOOLEAN(false)},
	{0},
};

static const struct field mirrors[] = {
	{"apt", .read = read_mirror},
	{"ubuntu", .read = read_mirror},
	{"npm", .read = read_mirror},
	{0},
};

static const struct field provider[] = {
	{"upstream", .read = read_upstream, .required = true},
	{"api", CHOICE("anthropic,openai,http"), .fallback = "openai"},
	{"daily-tokens", NUMBER(read_cap, 1, 1000000000000000)},
	{"workspace", .read = read_workspace},
	/* From here on, only for "api: http". What is unset comes from the profile (lib/api/profile.sh). */
	{"profile", .read = read_entry_name},
	{"key", .read = read_entry_name},
	{"header", .read = read_token_header},
	{"headers", LIST_OF(read_header_name), .optional = true},
	{"variables", LIST_OF(read_variable_name), .optional = true},
	{"graphql", .read = read_api_path},
	{"sets", .shape = SHAPE_NAMED, .item = ITEM(LIST_OF(read_api_call)), .optional = true},
	{0},
};

static void refuse_member(const struct node *record, const char *name, const char *reason)
{
	const struct node *member = node_child(record, name);

	if (!member)
		return;
	fault_place = member->place;
	fault("%s", reason);
}

static void check_provider(const struct node *record)
{
	static const char *const http_keys[] = {"profile", "key", "header", "headers", "variables", "graphql", "sets"};
	const char *api = node_child(record, "api")->text;

	if (strcmp(api, "anthropic") != 0)
		refuse_member(record, "workspace", "only a provider with 'api: anthropic' has workspaces");
	if (strcmp(api, "http") == 0)
		refuse_member(record, "daily-tokens", "a provider with 'api: http' has no tokens to count");
	for (size_t i = 0; i < COUNT_OF(http_keys) && strcmp(api, "http") != 0; i++)
		refuse_member(record, http_keys[i], "only a provider with 'api: http' has this");
}

static const char built_in_providers[] =
	"anthropic: {upstream: 'https://api.anthropic.com', api: anthropic}\n"
	"openai: {upstream: 'https://api.openai.com', api: openai}\n"
	"deepseek: {upstream: 'https://api.deepseek.com', api: openai}\n";

static const struct field api_rules[] = {
	{"allow", LIST_OF(read_api_rule), .additive = true},
	{"approve", LIST_OF(read_api_rule), .additive = true},
	{0},
};

static const struct field mcp_server[] = {
	{"tools", LIST_OF(read_tool_name), .required = true},
	{"approve", BOOLEAN(false)},
	{"command", LIST_OF(read_word), .repeats = true, .optional = true},
	{"url", .read = read_endpoint},
	{"key", .read = read_entry_name},
	{0},
};

static void check_mcp_server(const struct node *record)
{
	const struct node *command = node_child(record, "command");

	if (command && command->count > 0) {
		refuse_member(record, "url", "a server has a command or a url, and not both");
		refuse_member(record, "key", "only a server with a url gets a key");
	} else if (!node_child(record, "url")) {
		fault_place = record->place;
		fault("a server needs 'command' or 'url'");
	}
}

static const struct field service[] = {
	{"port", PORT, .required = true},
	{"guest-port", PORT, .same_as = "port"},
	{"lan", BOOLEAN(false)},
	{0},
};

static const struct field git_remote[] = {
	{"remote", .read = read_remote, .required = true},
	{"fetch", BOOLEAN(true)},
	{"push", LIST_OF(read_branch_pattern)},
	{"approve", BOOLEAN(false)},
	{"force", BOOLEAN(false)},
	{"ci", BOOLEAN(false)},
	{0},
};

static const struct field claude[] = {
	{"skills", BOOLEAN(true)},
	{"agents", BOOLEAN(true)},
	{"commands", BOOLEAN(true)},
	{"rules", BOOLEAN(true)},
	{"claude-md", BOOLEAN(true)},
	{"settings", BOOLEAN(true)},
	{"mcp", LIST_OF(read_server_name)},
	{0},
};

static const struct field snapshots[] = {
	{"keep", NUMBER(read_integer, 1, 1000), .fallback = "10"},
	{"share-limit", NUMBER(read_size, 0, 1024 * TIB), .fallback = "5G"},
	{"runs-limit", NUMBER(read_size, 0, 1024 * TIB), .fallback = "1G"},
	{"skip", LIST_OF(read_folder_name), .fallback = "[node_modules, .venv, target]"},
	{0},
};

static const struct field settings[] = {
	{"version", NUMBER(read_version, 1, 1), .fallback = "1"},
	{"share", .read = read_share, .fallback = "none", .own = true},
	{"mounts", .shape = SHAPE_LIST, .item = ITEM(RECORD(mount)), .additive = true, .identity = "guest"},
	{"guest-only", LIST_OF(read_folder_name)},
	{"hide", LIST_OF(read_hidden_name), .additive = true, .most = 1000},
	{"distro", CHOICE("debian-13,debian-12,ubuntu-24.04"), .fallback = "debian-13", .machine = true},
	{"memory", NUMBER(read_machine_size, 512 * MIB, 16 * TIB), .fallback = "4G"},
	{"cpus", NUMBER(read_cpus, 1, 65535)},
	{"disk", NUMBER(read_machine_size, 4 * GIB, 64 * TIB), .fallback = "40G"},
	{"accelerator", CHOICE("auto,kvm,emulation"), .fallback = "auto", .machine = true},
	{"harnesses", LIST_OF(read_harness), .fallback = "[claude]"},
	{"packages", LIST_OF(read_package)},
	{"setup", LIST_OF(read_host_path), .additive = true},
	{"dotfiles", LIST_OF(read_host_path), .additive = true},
	{"env", LIST_OF(read_variable), .additive = true},
	{"network", CHOICE("allowlist,ask,open,none"), .fallback = "allowlist"},
	{"allow", LIST_OF(read_rule), .additive = true, .fallback = "['preset:apt', 'preset:npm']"},
	{"allow-private", LIST_OF(read_private_rule), .additive = true},
	{"upstream-proxy", .read = read_proxy, .secret = true, .machine = true},
	{"ca-certs", LIST_OF(read_host_path), .machine = true},
	{"mirrors", RECORD(mirrors), .machine = true},
	{"providers", .shape = SHAPE_NAMED, .item = ITEM(RECORD(provider), .check = check_provider),
	 .fallback = built_in_providers, .machine = true},
	{"services", .shape = SHAPE_NAMED, .item = ITEM(RECORD(service)), .own = true},
	{"git", .shape = SHAPE_LIST, .item = ITEM(RECORD(git_remote)), .identity = "remote", .own = true},
	{"apis", .shape = SHAPE_NAMED, .item = ITEM(RECORD(api_rules)), .own = true},
	{"mcp", .shape = SHAPE_NAMED, .item = ITEM(RECORD(mcp_server), .check = check_mcp_server), .own = true},
	{"claude", RECORD(claude)},
	{"agent-setup", BOOLEAN(true)},
	{"clipboard", BOOLEAN(true)},
	{"ide", BOOLEAN(false), .own = true},
	{"idle-shutdown", .read = read_time_limit, .least = 5, .most = 365 * 86400LL},
	{"notify-desktop", BOOLEAN(true)},
	{"notify-command", .read = read_program},
	{"watch", LIST_OF(read_watched_path), .additive = true},
	{"snapshots", RECORD(snapshots)},
	{"job-folder", .read = read_host_path},
	{"web-port", PORT, .fallback = "8787"},
	{0},
};
/* clang-format on */

const struct field schema = {RECORD(settings)};
struct host host;

const struct field *schema_child(const struct field *parent, const char *name)
{
	struct buffer names = {0};

	if (parent->shape == SHAPE_NAMED) {
		check_entry_name(name);
		return parent->item;
	}
	if (parent->shape == SHAPE_LIST)
		fault("this is a list, so it has no key %s; add or remove a whole item", shown(name));
	if (parent->shape != SHAPE_RECORD)
		fault("this is a single value, so it has no key %s", shown(name));
	for (const struct field *field = parent->fields; field->name; field++)
		if (strcmp(field->name, name) == 0)
			return field;
	for (const struct field *field = parent->fields; field->name; field++)
		buffer_add(&names, pool_format("%s,", field->name));
	fault("unknown key %s; %s", shown(name), suggestion(name, buffer_text(&names)));
}

const struct field *schema_at(const char *key, bool allow_items)
{
	const struct field *field = &schema;

	fault_place = (struct place){0};
	while (key) {
		const char *name = key_next(&key);
		bool is_item = allow_items && field->shape == SHAPE_LIST && made_of(name, DIGITS);

		field = is_item ? field->item : schema_child(field, name);
		fault_place.key = key_join(fault_place.key, name);
	}
	return field;
}

const char *schema_fallback(const struct field *field)
{
	if (field->read == read_cpus)
		return pool_format("%lld", MIN(host.cpus, DEFAULT_CPUS));
	return field->fallback;
}

bool schema_is_single(const struct field *field)
{
	return field->read != NULL;
}
