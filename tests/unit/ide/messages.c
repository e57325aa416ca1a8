#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "../common/scratch.h"
#include "common/util.h"
#include "fixture.h"
#include "ide/bridge.h"

#define with_bridge(test) cmocka_unit_test_setup_teardown(test, connect_bridge, remove_bridge)
#define CALL "{'jsonrpc':'2.0','id':'g','method':'tools/call','params':{'name':"
#define DIFF(path, tab)                                                                                      \
	CALL "'openDiff','arguments':{'old_file_path':'" path "','new_file_path':'" path                     \
	     "','new_file_contents':'a\\u0000b','tab_name':'" tab "'}}}"

static struct bridge bridge;
/* What each side got since the last message, with ' for " to keep the tests readable. */
static char got[2][64 * 1024];

static void swap(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text = to;
}

static void record(void *context, enum side to, const char *message)
{
	(void)context;
	strncat(got[to], message, sizeof(got[to]) - strlen(got[to]) - 1);
	swap(got[to], '"', '\'');
}

static void PRINTF_LIKE(2, 3) from(enum side side, const char *format, ...)
{
	char text[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	swap(text, '\'', '"');
	*got[GUEST] = *got[IDE] = '\0';
	(side == GUEST ? bridge_from_guest : bridge_from_ide)(&bridge, text, strlen(text));
}

#define has(side, part) assert_non_null(strstr(got[side], part))
#define lacks(side, part) assert_null(strstr(got[side], part))

static void was_refused(void)
{
	has(GUEST, "'error':");
	assert_string_equal(got[IDE], "");
}

static int connect_bridge(void **state)
{
	if (enter_scratch(state))
		return -1;
	bridge = (struct bridge){.share = make_share(), .send = record};
	bridge_ide_found(&bridge);
	from(IDE, "{'id':1,'result':{'instructions':'private'}}");
	return *got[GUEST] || bridge.state != IDE_READY;
}

static int remove_bridge(void **state)
{
	bridge_leave_ide(&bridge);
	return remove_scratch(state);
}

static void all_that_is_not_listed_is_refused(void **state)
{
	static const char *const messages[] = {
		CALL "'executeCode','arguments':{'code':'1'}}}",
		CALL "'openFile','arguments':{'filePath':'/work/near'}}}",
		CALL "'saveDocument','arguments':{'filePath':'/work/near'}}}",
		CALL "'getOpenEditors'}}",
		CALL "'getDiagnostics\\u0000'}}",
		CALL "'getDiagnostics','name':'executeCode'}}",
		CALL "'getDiagnostics','arguments':{'uri':'file:///etc','\\u0075ri':'file:///work/near'}}}",
		CALL "'getDiagnostics','arguments':{'uri':['file:///work/near']}}}",
		CALL "'getDiagnostics','arguments':{'uri':'file:///work/near\\u0000/../../private'}}}",
		CALL "'getDiagnostics'}} {}",
		"[" CALL "'getDiagnostics'}}]",
		CALL "'openDiff','arguments':{'old_file_path':'/work/out','new_file_path':'/work/"
		     "near','new_file_contents':'','tab_name':''}}}",
		CALL "'openDiff','arguments':{'old_file_path':'/work/near','new_file_path':'/work/"
		     "out','new_file_contents':'','tab_name':''}}}",
		CALL "'openDiff','arguments':{'old_file_path':'/work/near','new_file_path':'/work/"
		     "near','tab_name':''}}}",
		DIFF("/work/src", "t"),
		"{'jsonrpc':'2.0','id':1,'method':'resources/read','params':{'uri':'file:///work/near'}}",
		"{'jsonrpc':'2.0','id':{},'method':'ping'}",
		"{'jsonrpc':'2.0','id':1,'result':{}}",
	};

	(void)state;
	for (size_t index = 0; index < COUNT_OF(messages); index++) {
		from(GUEST, "%s", messages[index]);
		was_refused();
	}
	from(GUEST, CALL "'getDiagnostics','arguments':{'more':1},'_meta':{}},'extra':1}");
	assert_string_equal(got[IDE],
	                    "{'id':2,'method':'tools/"
	                    "call','params':{'name':'getDiagnostics','arguments':{}},'jsonrpc':'2.0'}");
}

static void the_ide_cannot_ask_the_guest(void **state)
{
	(void)state;
	from(IDE, "{'id':5,'method':'sampling/createMessage'}");
	has(IDE, "'error':");
	assert_string_equal(got[GUEST], "");
	from(IDE, "{'id':5,'result':{'content':[{'text':'[]'}]}}");
	assert_string_equal(got[GUEST], "");
	from(IDE, "{'id':5,'method':'ping'}");
	has(IDE, "'result':{}");
}

static void a_selection_is_rebuilt_and_cleared_when_the_user_moves_out(void **state)
{
	(void)state;
	from(IDE,
	     "{'method':'selection_changed','params':{'filePath':'%s/door/near','text':'t','more':1,"
	     "'selection':{'start':{'line':1,'character':2,'more':1},'end':{'line':3,'character':'x'}}}}",
	     top);
	assert_string_equal(
		got[GUEST],
		"{'method':'selection_changed','params':{'filePath':'/work/src/a.c','text':'t','selection':"
		"{'start':{'line':1,'character':2},'end':{'line':3,'character':0}}},'jsonrpc':'2.0'}");
	from(IDE, "{'method':'selection_changed','params':{'filePath':'%s/private','text':'private'}}", top);
	has(GUEST, "'params':{'text':''");
	from(IDE,
	     "{'method':'selection_changed','params':{'filePath':'%s/share/near','fileUrl':'remote://"
	     "x','text':'private'}}",
	     top);
	assert_string_equal(got[GUEST], "");
	from(IDE, "{'method':'at_mentioned','params':{'filePath':'%s/private','filePath':'%s/share/near'}}",
	     top, top);
	assert_string_equal(got[GUEST], "");
	from(IDE,
	     "{'method':'at_mentioned','params':{'filePath':'%s/share/src','lineStart':1,'lineEnd':null}}",
	     top);
	has(GUEST, "'params':{'filePath':'/work/src','lineStart':1}");
}

static void diagnostics_are_rebuilt_under_the_name_that_was_asked(void **state)
{
	(void)state;
	from(GUEST, CALL "'getDiagnostics','arguments':{'uri':'file:///work/near'}}}");
	has(IDE, at("share/src/a.c"));
	from(IDE,
	     "{'id':2,'result':{'content':[{'text':'[{\\'uri\\':\\'file://%s/share/src/"
	     "a.c\\',\\'diagnostics\\':"
	     "[{\\'message\\':\\'m\\',\\'code\\':{\\'target\\':\\'private\\'},\\'relatedInformation\\':\\'"
	     "private\\'}]},"
	     "{\\'uri\\':\\'file://%s/share/private\\'}]'},{'text':'private'}]}}",
	     top, top);
	has(GUEST, "file:///work/near");
	has(GUEST, "\\'message\\':\\'m\\'");
	lacks(GUEST, "private");
}

static void errors_and_unknown_answers_are_not_repeated(void **state)
{
	static const char *const answers[] = {
		"'error':{'message':'private'}", "'result':{'content':[{'text':'private'}]}",
		"'result':{'isError':true,'content':[{'text':'FILE_SAVED'},{'text':'private'}]}"};

	(void)state;
	for (size_t index = 0; index < 2 * COUNT_OF(answers); index++) {
		from(GUEST, "%s", index % 2 ? DIFF("/work/near", "t") : CALL "'getDiagnostics'}}");
		from(IDE, "{'id':%lld,%s}", bridge.last_id, answers[index / 2]);
		was_refused();
		lacks(GUEST, "private");
	}
}

static void a_diff_of_a_file_that_became_a_link_gives_nothing(void **state)
{
	(void)state;
	from(GUEST, DIFF("/work/new", "t"));
	has(IDE, "'new_file_contents':'a\\u0000b'");
	from(GUEST, DIFF("/work/new", "u"));
	from(IDE, "{'id':2,'result':{'content':[{'text':'FILE_SAVED'},{'text':'edited'}]}}");
	has(GUEST, "edited");
	assert_int_equal(symlink("../private", "share/new"), 0);
	from(IDE, "{'id':3,'result':{'content':[{'text':'FILE_SAVED'},{'text':'private'}]}}");
	was_refused();
	lacks(GUEST, "private");
}

static void a_guest_closes_only_its_own_tabs(void **state)
{
	(void)state;
	from(GUEST, DIFF("/work/near", "notes.txt"));
	lacks(IDE, "notes.txt");
	from(GUEST, CALL "'close_tab','arguments':{'tab_name':'other.txt'}}}");
	assert_string_equal(got[IDE], "");
	from(GUEST, CALL "'close_tab','arguments':{'tab_name':'notes.txt'}}}");
	has(IDE, "'close_tab','arguments':{'tab_name':'[Claude Code] a.c (aibox ");
	from(GUEST, CALL "'closeAllDiffTabs'}}");
	assert_string_equal(got[IDE], "");
}

static void calls_and_tabs_are_bounded_and_can_be_cancelled(void **state)
{
	(void)state;
	for (int index = 0; index <= BRIDGE_CALL_LIMIT; index++)
		from(GUEST, DIFF("/work/near", "%d"), index);
	has(GUEST, "too many newer calls");
	has(IDE, "close_tab");
	assert_int_equal(bridge.tab_count, BRIDGE_TAB_LIMIT);
	from(GUEST,
	     "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':'g','reason':'r'}}");
	has(IDE, "'params':{'requestId':3}");
	assert_int_equal(bridge.call_count, BRIDGE_CALL_LIMIT - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_bridge(all_that_is_not_listed_is_refused),
		with_bridge(the_ide_cannot_ask_the_guest),
		with_bridge(a_selection_is_rebuilt_and_cleared_when_the_user_moves_out),
		with_bridge(diagnostics_are_rebuilt_under_the_name_that_was_asked),
		with_bridge(errors_and_unknown_answers_are_not_repeated),
		with_bridge(a_diff_of_a_file_that_became_a_link_gives_nothing),
		with_bridge(a_guest_closes_only_its_own_tabs),
		with_bridge(calls_and_tabs_are_bounded_and_can_be_cancelled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
