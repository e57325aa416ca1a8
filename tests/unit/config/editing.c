#include "support.h"

static void edits(const char *text, const char *action, const char *key, const char *value,
                  const char *expected)
{
	expect((struct call){text, action, key, value, NULL}, expected);
}

static void set_changes_only_the_value(void **state)
{
	(void)state;
	edits("", "set", "ide", "YES", "version: 1\nide: true\n");
	edits("# é\nmemory:   '4G'  # b\n\n# c\n", "set", "memory", "8 GB",
	      "# é\nmemory:   8G  # b\n\n# c\n");
	edits("memory: # a\n", "set", "memory", "1G", "memory: 1G # a\n");
	edits("# a", "set", "ide", "on", "# a\nide: true\n");
	edits("ide: on # a", "set", "cpus", "1", "ide: on # a\ncpus: 1");
	edits("", "set", "cpus", "9", "!cpus: 9 is more than the 8 that this host has");
	edits("cpus: 9\n", "set", "ide", "on", "cpus: 9\nide: true\n");
	edits("ide: on\r\n", "set", "claude.skills", "no", "ide: on\r\nclaude:\r\n  skills: false\r\n");
	edits("{\"ide\": true}", "set", "claude.skills", "no", "{\"ide\": true, claude: {skills: false}}");
	edits("claude.skills: no\n", "set", "claude.skills", "yes", "claude.skills: true\n");
	edits("services:\n    web: 80 # a\n", "set", "services.web.lan", "y",
	      "services:\n    web: {port: 80, lan: true} # a\n");
	edits("watch:\n  - a # b\n", "set", "watch", "c,d", "watch:\n  - c\n  - d\n  # b\n");
	edits("ide: on\n", "set", "share", "a: #\"b", "ide: on\nshare: \"/work/a: #\\\"b\"\n");
}

static void unset_keeps_comments_and_drops_empty_parents(void **state)
{
	(void)state;
	edits("ide: on # a\ncpus: 1\n", "unset", "ide", NULL, "# a\ncpus: 1\n");
	edits("claude:\n  skills: no\ncpus: 1\n", "unset", "claude.skills", NULL, "cpus: 1\n");
	edits("claude: {skills: no, agents: no}\n", "unset", "claude.agents", NULL, "claude: {skills: no}\n");
	edits("claude.skills: no\ncpus: 1\nclaude: {agents: no}\n", "unset", "claude", NULL, "cpus: 1\n");
	edits("cpus: 1\n", "unset", "ide", NULL, "cpus: 1\n");
	edits("cpus: 1\n", "unset", "cpu", NULL, "!unknown key 'cpu'; did you mean 'cpus'?");
	edits("services: {a: {port: 1, lan: y}}", "unset", "services.a.port", NULL,
	      "!f:1: services.a: 'port' is missing");
}

static void add_follows_the_layout(void **state)
{
	(void)state;
	edits("watch: [a] # c\n", "add", "watch", "x,y", "watch: [a, x, y] # c\n");
	edits("watch: []\n", "add", "watch", "x,y", "watch: [x, y]\n");
	edits("watch:\n- a # c\nide: on\n", "add", "watch", "x,y", "watch:\n- a # c\n- x\n- y\nide: on\n");
	edits("watch: [\n  a # c\n]\n", "add", "watch", "x,y", "watch: [\n  a, # c\n  x,\n  y\n]\n");
	edits("watch: ./a\n", "add", "watch", "a", "watch: ./a\n");
	edits("env: [A=1, B]\n", "add", "env", "[C, A=2, B=3]", "env: [A=2, B=3, C]\n");
	edits("ide: on\n", "add", "harnesses", "codex", "ide: on\nharnesses: [claude, codex]\n");
	edits("ide: on\n", "add", "ide", "x", "!ide: this is not a list; use: aibox config set ide");
}

static void remove_matches_any_spelling(void **state)
{
	(void)state;
	edits("allow: [A.org, b.org, 'https://a.org']\n", "remove", "allow", "a.org.", "allow: [b.org]\n");
	edits("watch: [a, b, c, d]\n", "remove", "watch", "d,c,a", "watch: [b]\n");
	edits("watch:\n  - a # c\n  - b\n", "remove", "watch", "a", "watch:\n  # c\n  - b\n");
	edits("allow:\n  - a.org\n", "remove", "allow", "a.org", "allow: []\n");
	edits("mounts:\n- host: /a\n  guest: /b\n- /c\n", "remove", "mounts", "/a", "mounts:\n- /c\n");
	edits("watch: [a]\n", "remove", "watch", "a,b", "!watch: 'b' is not in the list");
}

static void an_edit_can_be_the_repair(void **state)
{
	(void)state;
	edits("memory: lots\n", "set", "memory", "1G", "memory: 1G\n");
	edits("memroy: 1G\nide: on\n", "unset", "memroy", NULL, "ide: on\n");
	edits("allow: [a.org, 'b c']\n", "remove", "allow", "b c", "allow: [a.org]\n");
	edits("memory: lots\n", "set", "ide", "on", "!f:1: memory: 'lots' is not a size");
}

static void every_layout_takes_every_edit(void **state)
{
	static const char *const layouts[] = {
		"env: [A, B, C] #1\n#2\n",
		"env: [ A , B , C , ] #1\n#2",
		"env: A, B, C #1\n#2\n",
		"env: #1\r\n- A\r\n\r\n- 'B' #2\r\n-   C\r\nide: on\r\n",
		"env:\n    -\n      A #1\n    - B\n    -\n#2\n    - >\n      C\n",
		"env: [ #1\n  A,\n  B, #2\n  C\n  ]\n",
		"env: [A, #1\n      B, C] #2\n",
		"env:\n  [ A #1\n  , B\n  , C #2\n  ]\n",
		"---\n  ide: on #1\n  \"env\" : [A, B, C] #2\n...\n",
		"{ #1\n \"env\": [\"A\",\"B\",\"C\"], #2\n \"ide\": true\n}\n",
	};
	static const char *const changes[][3] = {
		{"add", "[X, Y]", "[A, B, C, X, Y]"},
		{"add", "[C=1, X, A=2]", "[A=2, B, C=1, X]"},
		{"remove", "A", "[B, C]"},
		{"remove", "B", "[A, C]"},
		{"remove", "C", "[A, B]"},
		{"remove", "B,C", "[A]"},
		{"remove", "A,B", "[C]"},
		{"remove", "A,B,C", "[]"},
		{"set", "X,Y", "[X, Y]"},
		{"unset", NULL, "[]"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		for (size_t j = 0; j < COUNT_OF(changes); j++) {
			const char *text =
				outcome((struct call){layouts[i], changes[j][0], "env", changes[j][1], NULL});

			if (!strstr(text, "#1") || !strstr(text, "#2"))
				fail_msg("%s %s on:\n%s\ngave:\n%s", changes[j][0], changes[j][2], layouts[i],
				         text);
			reads(text, "env", changes[j][2]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(set_changes_only_the_value),
		cmocka_unit_test(unset_keeps_comments_and_drops_empty_parents),
		cmocka_unit_test(add_follows_the_layout),
		cmocka_unit_test(remove_matches_any_spelling),
		cmocka_unit_test(an_edit_can_be_the_repair),
		cmocka_unit_test(every_layout_takes_every_edit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
