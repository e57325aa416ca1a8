/*
 * A tool that runs at the provider can carry a box's data past its allow list, and providers keep
 * adding such tools. So these are lists of what may pass, and any other kind is unknown.
 */
#include "broker/tools.h"

#include <stdio.h>

#include "broker/names.h"
#include "common/util.h"

#define DATE "_20[0-9][0-9][0-9][0-9][0-9][0-9]"

/* clang-format off */
/* The guest runs these, or they only group, find or name other tools of the same request. */
static const char *const plain_kinds[] = {
	"function", "custom", "namespace", "local_shell", "apply_patch", "tool_search", ("wait" DATE),
	"tool_definition", "tool_reference", NULL};

/* The guest runs these too, and the provider adds their descriptions to the prompt. */
static const char *const described_kinds[] = {
	"bash" DATE, "text_editor" DATE, "memory" DATE, "computer" DATE, "computer_toolset" DATE,
	"browser_toolset" DATE, "computer", "computer_use_preview", NULL};

/*
 * The provider runs these, and they take no address. A later version might, so each is named in full.
 * OpenAI's web search is not one of them, since it also opens pages.
 */
static const char *const hosted_kinds[] = {
	"web_search_20250305", "web_search_20260209", "web_search_20260318", "advisor_20260301",
	"tool_search_tool_regex", "tool_search_tool_regex_20251119",
	"tool_search_tool_bm25", "tool_search_tool_bm25_20251119", NULL};
/* clang-format on */

static void note_unknown(struct tool_survey *survey, const char *kind)
{
	if (!*survey->unknown_kind)
		snprintf(survey->unknown_kind, JSON_TEXT_SIZE, "%s", *kind ? kind : "unnamed");
	survey->adds_input = true;
}

static void judge_kind(struct tool_survey *survey, const char *kind)
{
	if (matches_any(kind, described_kinds, 0) || matches_any(kind, hosted_kinds, 0))
		survey->adds_input = true;
	else if (!matches_any(kind, plain_kinds, 0))
		note_unknown(survey, kind);
}

/* Whether the token (up = 0), or a container around it, is where a tool is defined. */
static bool is_tool(const struct json_scanner *json, size_t up)
{
	return among(json_key(json, up + 1), NAMES("tools")) ||
	       among(json_key(json, up), NAMES("tool", "definition"));
}

static bool is_list(const struct json_scanner *json)
{
	return json->levels[json->depth].is_array;
}

static void visit_member(struct tool_survey *survey, const struct json_scanner *json, enum json_token token)
{
	const char *key = json_key(json, 0);
	bool is_kind = among(key, NAMES("type")) && token != TOKEN_NULL;

	if (is_kind)
		judge_kind(survey, token == TOKEN_STRING ? json->text : "");
	/* With Anthropic, a schema and no type make a tool of the guest's own. */
	if (is_kind || among(key, NAMES("input_schema")))
		survey->has_kind[json->depth - 1] = true;
}

void tools_visit(struct tool_survey *survey, const struct json_scanner *json, enum json_token token)
{
	const char *key = json_key(json, 0);

	if (is_tool(json, 1))
		visit_member(survey, json, token);
	if (token == TOKEN_OPEN)
		survey->has_kind[json->depth] = false;
	/* This is how Chat Completions asks for OpenAI's web search. */
	if (token != TOKEN_NULL && json->depth == 1 && among(key, NAMES("web_search_options")))
		note_unknown(survey, "web_search_options");
	if (token == TOKEN_STRING && (among(key, NAMES("tools")) || among(json_key(json, 1), NAMES("tools"))))
		judge_kind(survey, json->text);
	if (token != TOKEN_CLOSE)
		return;
	if (is_tool(json, 0) ? !survey->has_kind[json->depth] : among(key, NAMES("tools")) && !is_list(json))
		note_unknown(survey, "");
}
