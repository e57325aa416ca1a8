#include "broker/stored_items.h"

#include "broker/names.h"

/* An item lies two containers deep: in the body, then in its "input" list. */
#define ITEM_DEPTH 2

static void visit_member(struct item *item, const struct json_scanner *json, enum json_token token)
{
	const char *key = json_key(json, 0);

	if (token == TOKEN_NULL)
		return;
	if (among(key, NAMES("id"))) {
		item->has_id = true;
	} else if (among(key, NAMES("type", "role")) && token == TOKEN_STRING) {
		item->has_kind = true;
		item->says_reference |= among(json->text, NAMES("item_reference")) != NULL;
	} else if (among(key, NAMES("content"))) {
		/* An empty list is no content: a reference to stored reasoning comes with one. */
		item->has_content |= token == TOKEN_STRING;
	} else if (among(key, NAMES("encrypted_content", "arguments", "input", "output", "tools", "action",
	                            "operation"))) {
		item->has_content = true;
	}
}

/* An item that does not say what it is counts as a reference, whatever else it holds. */
static bool is_reference(const struct item *item)
{
	return item->says_reference || (item->has_id && !(item->has_kind && item->has_content));
}

void stored_items_visit(struct item_survey *survey, const struct json_scanner *json, enum json_token token)
{
	if (json->depth < ITEM_DEPTH || !among(json->levels[0].key, NAMES("input")))
		return;
	if (json->depth == ITEM_DEPTH) {
		survey->has_reference |= is_reference(&survey->item);
		survey->item = (struct item){0};
	} else if (json->depth == ITEM_DEPTH + 1) {
		visit_member(&survey->item, json, token);
	} else if (among(json->levels[ITEM_DEPTH].key, NAMES("content"))) {
		survey->item.has_content = true;
	}
}
