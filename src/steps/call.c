#include "steps/call.h"

#include "base/clock.h"
#include "base/dotenv.h"
#include "base/file.h"
#include "base/platform.h"
#include "base/text.h"
#include "output/secrets.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define TRANSCRIPT_MAX_BYTES MIB
#define MAX_PRICE 1e6
#define MAX_COST_MICROS 1e18

enum {
	SAVE_EVERY_MS = 5000,
};

struct LiveCall {
	AgentCall *agent_call;
	GPtrArray *secrets;
	AgentResult result; /* the agent call's, but for the masked `message` */
	char *message;
	Capture *transcript;
	char *transcript_file, *usage_file;
	bool unsaved;
	int64_t saved_ms;
	EditObjection *object_to_edit;
	void (*on_activity)(const char *line, void *data);
	void *data;
};

char *call_file(const char *folder, int64_t number, const char *suffix)
{
	return g_strdup_printf("%s/calls/%04" PRId64 ".%s", folder, number, suffix);
}

/* A folder of its own, because the program's folder may be /usr/bin, which must not move up the user's PATH. */
bool call_prepare_folder(const char *folder, GError **error)
{
	EACH_STRING (name, ((const char *[]){ "calls", "children", "bin", NULL })) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		if (!folder_make(path, error))
			return false;
	}
	g_autofree char *link = g_build_filename(folder, "bin", "raphael", NULL);
	g_autofree char *program = platform_executable();
	unlink(link);
	if (symlink(program, link) == 0)
		return true;
	return fail_errno(error, "create", link);
}

static GStrv environment_for(const CallSpec *spec)
{

	g_autofree char *iteration = g_strdup_printf("%" PRId64, spec->iteration);
	g_autofree char *slot = spec->slot ? g_strdup_printf("%" PRId64, spec->slot) : NULL;
	const char *settings[][2] = {

		{ "RAPHAEL_TASK", spec->task ? spec->task : "" },
		{ "RAPHAEL_ITERATION", iteration },
		{ "RAPHAEL_ROLE", ROLE_NAMES[spec->role] },
		{ "RAPHAEL_WORKTREE", spec->in_worktree ? spec->cwd : NULL },
		{ "RAPHAEL_SLOT", slot },
	};
	GStrv env = agent_environment(spec->folder, spec->state_path);
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		env = settings[i][1] ? g_environ_setenv(env, settings[i][0], settings[i][1], true)
		                     : g_environ_unsetenv(env, settings[i][0]);
	return env;
}

static void keep_output(const char *bytes, size_t size, void *data)
{
	LiveCall *call = data;
	capture_add(call->transcript, bytes, size);
	call->unsaved = true;
}

static void relay_activity(const char *line, void *data)
{
	const LiveCall *call = data;
	g_autofree char *masked = secrets_mask(call->secrets, line);
	call->on_activity(masked, call->data);
}

static char *relay_edit(const char *path, void *data)
{
	const LiveCall *call = data;
	return call->object_to_edit(path, call->data);
}

LiveCall *call_start(const CallSpec *spec, GError **error)
{
	g_auto(GStrv) env = environment_for(spec);
	g_auto(GStrv) masked = dotenv_extend(env, spec->cwd);
	g_autoptr(LiveCall) call = g_new(LiveCall, 1);
	*call = (LiveCall){ .secrets = secrets_in(masked),
		            .transcript = capture_new(TRANSCRIPT_MAX_BYTES, masked),
		            .transcript_file = call_file(spec->folder, spec->number, "transcript.log"),
		            .usage_file = call_file(spec->folder, spec->number, "usage.json"),
		            .object_to_edit = spec->object_to_edit,
		            .on_activity = spec->on_activity,
		            .data = spec->data };
	g_autofree char *prompt_file = call_file(spec->folder, spec->number, "prompt.md");
	g_autofree char *scratch = call_file(spec->folder, spec->number, "scratch");
	g_autofree char *registry = g_build_filename(spec->folder, "children", NULL);
	g_autofree char *program = g_build_filename(spec->folder, "bin", "raphael", NULL);
	g_autofree char *program_word = text_shell_word(program);
	g_autofree char *hook = g_strconcat(program_word, " hook", NULL);
	AgentCallSpec start = {
		.prompt = spec->prompt,
		.prompt_file = prompt_file,
		.usage_file = call->usage_file,
		.scratch = scratch,
		.cwd = spec->cwd,
		.env = (const char *const *)env,
		.read_only = spec->role == ROLE_REVIEWER || spec->role == ROLE_PLANNER,
		.budget_micros = spec->budget_micros,
		.hook_command = spec->state_path ? hook : NULL,
		.writable_folders = (const char *[]){ spec->in_worktree ? spec->folder : NULL, NULL },
		.timeout_ms = spec->timeout_ms,
		.idle_timeout_ms = spec->idle_timeout_ms,
		.registry = registry,
		.object_to_edit = spec->object_to_edit ? relay_edit : NULL,
		.on_activity = spec->on_activity ? relay_activity : NULL,
		.on_transcript = keep_output,
		.data = call,
	};
	if (file_write(prompt_file, spec->prompt, strlen(spec->prompt), error) &&
	    (call->agent_call = agent_call_start(spec->agent, &start, error)))
		return g_steal_pointer(&call);
	/* On a full disk, their room is needed to journal that the call did not start. */
	unlink(prompt_file);
	unlink(call->usage_file);
	return NULL;
}

Child *call_child(const LiveCall *call)
{
	return agent_call_child(call->agent_call);
}

/* A transcript is only for people to read, so one that cannot be written stops nothing. */
static void save_transcript(LiveCall *call)
{
	if (!call->unsaved)
		return;
	g_autoptr(GString) text = capture_text(call->transcript);
	/* For its owner alone: it holds whatever files the agent read. */
	g_auto(Fd) fd = open(call->transcript_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	call->unsaved = fd < 0 || !fd_write_all(fd, text->str, text->len);
	call->saved_ms = clock_monotonic_ms();
}

AgentUsage call_tick(LiveCall *call)
{
	agent_call_tick(call->agent_call);
	if (clock_monotonic_ms() - call->saved_ms >= SAVE_EVERY_MS)
		save_transcript(call);
	return agent_usage_read(call->usage_file);
}

const AgentResult *call_finish(LiveCall *call)
{
	save_transcript(call);
	call->result = *agent_call_finish(call->agent_call);
	g_free(call->message);
	call->message = secrets_mask(call->secrets, call->result.message);
	call->result.message = call->message;
	return &call->result;
}

char *call_summary(const AgentResult *result)
{
	return *result->message ? text_preview(result->message, LINE_MAX_BYTES) : NULL;
}

char *call_last_words(const AgentResult *result)
{
	g_autofree char *lines = agent_last_lines(result->message, LINE_MAX_BYTES);
	return *lines ? text_preview(lines, LINE_MAX_BYTES) : NULL;
}

void call_free(LiveCall *call)
{
	g_clear_pointer(&call->agent_call, agent_call_free);
	capture_free(call->transcript);
	g_ptr_array_unref(call->secrets);
	g_free(call->message);
	g_free(call->transcript_file);
	g_free(call->usage_file);
	g_free(call);
}

static bool parse_amount(const char *text, double *amount)
{
	char *rest = NULL;
	*amount = g_ascii_strtod(text, &rest);
	return rest != text && !rest[strspn(rest, " ")] && *amount >= 0 && *amount <= MAX_PRICE;
}

bool call_parse_price(const char *text, Price *price)
{
	g_auto(GStrv) parts = g_strsplit(text, ",", -1);
	size_t count = strings_count(parts);
	if (count < 2 || count > 3 || !parse_amount(parts[0], &price->input) || !parse_amount(parts[1], &price->output))
		return false;
	price->cache_read_assumed = count == 2;
	price->cache_read = price->input / 10;
	return price->cache_read_assumed || parse_amount(parts[2], &price->cache_read);
}

Usage call_usage(const AgentUsage *reported, const RunOptions *options)
{
	Usage usage = { reported->tokens, reported->cache_read_tokens, reported->cost_micros,
		        .unknown_tokens = !reported->has_tokens, .unknown_cost = !reported->has_cost };
	const char *given = options->price.value;
	Price price;
	if (reported->has_cost || !reported->has_tokens || !given || !call_parse_price(given, &price))
		return usage;
	/* A price for a million tokens is one in millionths for a token. */
	int64_t input_tokens = MIN(reported->input_tokens, reported->tokens);
	double micros = price.input * (double)input_tokens + price.output * (double)(reported->tokens - input_tokens) +
	                price.cache_read * (double)reported->cache_read_tokens;
	usage.cost_micros = (int64_t)MIN(micros + 0.5, MAX_COST_MICROS);
	usage.unknown_cost = 0;
	return usage;
}
