#include "intake/request.h"

#include "base/text.h"
#include "state/run_options.h"

enum {
	LIST_ROUNDS_A_TASK = 3,
};

void request_tell(Request *request, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	strings_add(&request->messages, message);
}

const char *request_folder_for(const Request *request, Origin origin)
{
	return origin_is_file(origin) ? "." : request->folder;
}

const char *request_list_folder(const Request *request)
{
	return request_folder_for(request, request->options->from.origin);
}

int64_t request_list_iterations(const Request *request, size_t task_count)
{
	return LIST_ROUNDS_A_TASK * CLAMP(request->options->best_of.value, 1, MAX_BEST_OF) * (int64_t)task_count;
}

void request_free(Request *request)
{
	if (!request)
		return;
	if (request->free_options)
		request->free_options(request->options);
	g_free(request->root);
	g_free(request->folder);
	g_free(request->key);
	g_free(request->suggested_id);
	g_strfreev(request->messages);
	g_strfreev(request->first_notes);
	contract_free(request->given);
	g_free(request->objective);
	json_decref(request->predicates);
	g_strfreev(request->goal_checks);
	json_decref(request->scope);
	g_strfreev(request->freeze);
	g_strfreev(request->unfreeze);
	g_strfreev(request->results);
	g_strfreev(request->scripts);
	g_strfreev(request->test_patterns);
	g_strfreev(request->check_wrapper);
	g_free(request->reference);
	g_free(request->list_path);
	g_free(request->list_argument);
	g_free(request->finished_goal);
	json_decref(request->list);
	json_decref(request->list_tasks);
	g_free(request);
}

const char *request_root(const Request *request)
{
	return request->root;
}

const char *request_key(const Request *request)
{
	return request->key;
}

bool request_is_contract(const Request *request)
{
	return request->given != NULL;
}

const char *request_list_path(const Request *request)
{
	return request->list_path;
}

const char *request_finished_goal(const Request *request)
{
	return request->finished_goal;
}

const char *request_chosen_id(const Request *request)
{
	return request->given ? request->given->goal_id : request->options->goal.value;
}

char *request_worktree_name(const Request *request)
{
	const char *chosen = request_chosen_id(request);
	return chosen ? g_strdup(chosen) : g_strdup_printf("%s-%.6s", request->suggested_id, request->key);
}

const char *request_suggested_id(const Request *request)
{
	return request->suggested_id;
}

GStrv request_first_notes(const Request *request)
{
	return request->first_notes ? g_strdupv(request->first_notes) : g_new0(char *, 1);
}
