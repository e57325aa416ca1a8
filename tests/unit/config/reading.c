#include "support.h"

static void value(const char *key, const char *written, const char *expected)
{
	reads(pool_format("%s: %s\n", key, written), key,
	      *expected == '!' ? pool_format("!f:1: %s: %s", key, expected + 1) : expected);
}

static void sizes(void **state)
{
	static const char *const spellings[] = {"4G",      "4g",      "4 GB", "4GiB", "4Gi",
	                                        "4096MiB", "4,096 M", "4.0G", "'4G'", "4294967296"};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		value("memory", spellings[i], "4294967296");
	value("memory", "1.5G", "1610612736");
	value("memory", "0.7G", "751828992");
	value("memory", "4096", "!'4096' needs a unit; did you mean '4096M'?");
	value("memory", "1,5G", "!'1,5G' is not a size");
	value("memory", "-4G", "!'-4G' is not a size");
	value("memory", "512M", "536870912");
	value("memory", "511M", "!'511M' is too small: the least is 512M");
	value("disk", "64T", "70368744177664");
	value("disk", "99999999999999999999999T", "!'99999999999999999999999T' is too large");
	value("snapshots.share-limit", "0", "0");
}

static void numbers_and_booleans(void **state)
{
	static const char *const yes[] = {"true", "True", "YES", "on", "y", "1"}, *const no[] = {
											  "false", "No",
											  "OFF",   "n",
											  "0",     "'no'"};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(yes); i++) {
		value("ide", yes[i], "true");
		value("clipboard", no[i], "false");
	}
	value("ide", "maybe", "!'maybe' is neither true nor false");
	value("cpus", "8", "8");
	value("cpus", "9", "8");
	value("cpus", "0", "!'0' is out of range");
	value("web-port", "010", "10");
	value("web-port", "65535", "65535");
	value("web-port", "65536", "!'65536' is out of range: use 1 to 65535");
	value("providers.openai.daily-tokens", "5,000,000", "5000000");
	value("providers.openai.daily-tokens", "2.5M", "2500000");
	value("providers.openai.daily-tokens", "5.000", "!'5.000' is not a whole number");
	value("providers.openai.daily-tokens", "none", "(unset)");
}

static void rules(void **state)
{
	(void)state;
	value("allow", "HTTPS://Example.ORG./a?b", "[example.org]");
	value("allow", "https://a.org:8443/", "[a.org:8443]");
	value("allow", "ssh://a.org", "[a.org:22]");
	value("allow", "bücher.example", "[xn--bcher-kva.example]");
	value("allow", "[a.org, A.org., Preset:PyPI]", "[a.org, preset:pypi]");
	value("allow", "https://a.org/x,b.org", "[a.org]");
	value("allow", "https://a.org/x, b.org,https://c.org/y,http://d.org/,e.org",
	      "[a.org, b.org, c.org, d.org, e.org]");
	value("allow", "[localhost:90, 0x7f.1:90, 2130706433:90, '[::ffff:127.0.0.1]:90']", "[127.0.0.1:90]");
	value("allow", "'[2001:DB8:0::1]:443'", "[\"[2001:db8::1]:443\"]");
	value("allow", "localhost", "!a rule for this host needs a port");
	value("allow", "127.0.0.1:3128", "!port 3128 is taken in the guest");
	value("allow", "10.0.0.0/8", "!'10.0.0.0/8' is a range");
	value("allow", ".a.org", "!'.a.org' starts with a dot; did you mean '*.a.org'?");
	value("allow", "'*'", "!'*' is not a rule");
	value("allow", "a.*.org", "!'a.*.org' is not a host name");
	value("allow", "a.org b.org", "!'a.org b.org' is not a host name");
	value("allow", "a.org:0", "!'0' is not a port");
	value("allow", "https://u:secret@a.org",
	      "!a rule cannot hold a user name or password; give only the host: a.org");
	value("allow", "preset:pipy", "!unknown preset 'pipy'");
	value("allow-private", "git.corp:22", "[git.corp:22]");
	value("allow-private", "'*.corp'", "!a private rule names one exact host");
	value("allow-private", "localhost:90", "!a private rule cannot name a loopback");
}

static void urls(void **state)
{
	(void)state;
	value("providers.x.upstream", "https://A.org/v1/", "https://a.org/v1");
	value("providers.x.upstream", "http://localhost:90", "http://127.0.0.1:90");
	value("providers.x.upstream", "http://a.org", "!http:// would send the key in the clear");
	value("upstream-proxy", "u:p@proxy.corp:8080", "http://u:p@proxy.corp:8080");
	value("upstream-proxy", "http://u:p/w@proxy.corp", "!an '@' follows the host");
	value("upstream-proxy", "socks5://proxy.corp", "!give a URL that starts with https://");
	value("git", "a.org/ada/app",
	      "[{remote: a.org/ada/app, fetch: true, push: [], approve: false, force: false, ci: false}]");
	reads("git: https://u:p@a.org/x", "git", "!f:1: git.remote: a remote cannot hold a password");
}

static void names_and_paths(void **state)
{
	(void)state;
	value("share", "~", "/home/ada");
	value("share", "~/a//b/../c d/", "/home/ada/a/c d");
	value("share", "None", "none");
	value("share", "work", "!'work' is not a full path");
	value("share", "\"/a\\nb\"", "!a value cannot hold a line break");
	value("mounts", "~/a,b", "[{host: \"/home/ada/a,b\", guest: \"/home/ada/a,b\", writable: false}]");
	value("mounts", "/", "!'/' is not a full path in the guest");
	value("mounts", "[{host: /, guest: /a}]", "[{host: /, guest: /a, writable: false}]");
	value("mounts", "[{guest: /a}]", "!this item needs 'host'");
	value("mounts", "[/a, {host: /b, guest: /a}]", "!'/a' is listed twice");
	value("packages", "JQ, g++", "[jq, g++]");
	value("packages", "[-oFoo]", "!'-oFoo' is not a package name");
	value("packages", "sudo-", "!'sudo-' is not a package name");
	value("env", "A=b,c", "[\"A=b,c\"]");
	value("env", "[1A=b]", "!'1A' is not a variable's name");
	value("env", "{A: b}", "!write each variable as NAME=value");
	value("guest-only", "target/", "[target]");
	value("guest-only", "a/b", "!'a/b' is not a plain folder name");
	value("watch", "./a/b", "[a/b]");
	value("watch", "a/../../b", "!'a/../../b' is not a path inside the share");
	value("harnesses", "none", "[]");
	value("harnesses", "[cluade]", "!unknown harness 'cluade'; did you mean 'claude'?");
	value("services.web", "8080", "{port: 8080, guest-port: 8080, lan: false}");
}

static void empty_values(void **state)
{
	(void)state;
	reads("", "memory", "4294967296");
	reads("# nothing\n---\n", "network", "allowlist");
	value("network", "", "allowlist");
	value("network", "''", "allowlist");
	value("network", "null", "allowlist");
	value("snapshots", "",
	      "{keep: 10, share-limit: 5G, runs-limit: 1G, skip: [node_modules, .venv, target]}");
	value("allow", "", "[]");
	value("packages", "\n  -\n  - jq", "[jq]");
}

static void mistakes_in_keys(void **state)
{
	(void)state;
	reads("ide: on\nMemory: 4G", NULL, "!f:2: unknown key 'Memory'; did you mean 'memory'?");
	reads("web_port: 1", NULL, "!f:1: unknown key 'web_port'; did you mean 'web-port'?");
	reads("claude:\n\n  skils: no", NULL, "!f:3: claude: unknown key 'skils'; did you mean 'skills'?");
	reads("claude: {zzz: 1}", NULL, "!f:1: claude: unknown key 'zzz'; use one of: skills, agents,");
	reads("ide:\r\ncpus: 1\r\nide: on", NULL, "!f:3: ide: duplicate key; it is also on line 1");
	reads("claude.skills: no\nclaude: {skills: no}", NULL, "!f:2: claude.skills: duplicate key");
	reads("claude.skills: no\nclaude: {agents: no}", "claude.skills", "false");
	reads("services:\n  web: {lan: yes}", NULL, "!f:2: services.web: 'port' is missing");
	reads("services: {Web: 1}", NULL, "!f:1: services: 'Web' is not a name");
	reads("later: 1\nversion: 2", NULL, "!f:2: version: this file is for a newer aibox");
}

static void mistakes_in_yaml(void **state)
{
	(void)state;
	reads("memory:\t1G\t# a tab is fine here", "memory", "1073741824");
	reads("claude:\n\tskills: no", NULL, "!f:2: YAML does not allow a tab here");
	reads("ide: on\nmemory:4G\n\ncpus: 1", NULL,
	      "!f:2: expected 'key: value', with a space after the colon");
	reads("memory = 4G", NULL, "!f:1: expected keys with values");
	reads("allow:\n  - *.a.org", NULL, "!f:2: aliases (*) are not supported; put a wildcard in quotes");
	reads("allow: [a.org\nide: on", NULL, "!f:2: not valid YAML");
	reads("guest-only: @types", NULL, "!f:1: put a value that starts with '@' in quotes");
	reads("```yaml\nide: on\n```", NULL, "!f:1: ``` is Markdown");
	reads("ide: on\n---\nide: off", NULL, "!f:3: a second YAML document");
	reads("ide: on\n# caf\xe9 \n", NULL, "!f:2: this is not UTF-8 text; save the file as UTF-8");
	reads("share: \"/a\\0b\"", NULL, "!f:1: a value cannot hold a NUL");
}

static void lookalike_characters(void **state)
{
	(void)state;
	value("memory", "4\u00a0G",
	      "!'4\u00a0G' is not a size; write it like 4G, 1.5G or 512M (line 1 holds a no-break space");
	assert_non_null(strstr(outcome((struct call){.text = "ide:\u00a0on # a\ncpus: 1"}),
	                       "line 1 holds a no-break space"));
	assert_non_null(strstr(outcome((struct call){.text = "\r\nallow: \u201ca.org\u201d"}),
	                       "line 2 holds a curly quote"));
	assert_null(strstr(outcome((struct call){.text = "ide: 7 # \u201ca\u201d"}), "curly"));
	value("share", "/a\u00a0b", "/a\u00a0b");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes),
		cmocka_unit_test(numbers_and_booleans),
		cmocka_unit_test(rules),
		cmocka_unit_test(urls),
		cmocka_unit_test(names_and_paths),
		cmocka_unit_test(empty_values),
		cmocka_unit_test(mistakes_in_keys),
		cmocka_unit_test(mistakes_in_yaml),
		cmocka_unit_test(lookalike_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
