#include "batch/on_this_machine.h"

#include "base/child.h"
#include "base/platform.h"
#include "base/suspend.h"
#include "base/text.h"

#include <fcntl.h>
#include <signal.h>

#define MARK_VARIABLE "RAPHAEL_BATCH"

enum {
	POLL_MS = 100,
	ACTIVITY_MAX_BYTES = 200,
	STOP_PATIENCE_MS = 20000, /* for a runner to end its agents and record their work */
};

typedef struct {
	BatchGoal *goal;
	Child *child;
	GString *answer;
	Fd log;
} GoalProcess;

typedef struct {
	Executor executor;
	Batch *batch;
	GPtrArray *processes; /* GoalProcess */
	char *mark;           /* in the environment of the runners and of all that they start */
} ThisMachine;

static void process_free(GoalProcess *process)
{
	g_clear_pointer(&process->child, child_free);
	g_string_free(process->answer, true);
	fd_close(&process->log);
	g_free(process);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoalProcess, process_free)

static void take_output(ChildStream stream, const char *bytes, size_t size, void *data)
{
	GoalProcess *process = data;
	if (stream == CHILD_STDOUT) {
		g_string_append_len(process->answer, bytes, (gssize)size);
		return;
	}
	if (process->log >= 0 && !fd_write_all(process->log, bytes, size))
		fd_close(&process->log); /* the goal's own journal has what matters */
	g_autofree char *text = g_strchomp(g_strndup(bytes, size));
	const char *last_break = strrchr(text, '\n');
	g_autofree char *line = text_preview(last_break ? last_break + 1 : text, ACTIVITY_MAX_BYTES);
	text_set(&process->goal->activity, line);
}

static bool start_process(Executor *executor, BatchGoal *goal, GError **error)
{
	ThisMachine *machine = (ThisMachine *)executor;
	Batch *batch = machine->batch;
	if (!batch_store_goal(batch, goal, error))
		return false;
	g_autofree char *program = platform_executable();
	g_auto(GStrv) words = batch_run_words(batch, goal, goal->contract, batch->total_path);
	g_auto(GStrv) argv = NULL;
	strings_add(&argv, program);
	EACH_STRING (word, words)
		strings_add(&argv, word);
	g_auto(GStrv) env = g_environ_setenv(g_get_environ(), MARK_VARIABLE, strchr(machine->mark, '=') + 1, true);
	g_autofree char *log_path = batch_log_path(batch, goal);
	g_autoptr(GoalProcess) process = g_new(GoalProcess, 1);
	*process = (GoalProcess){ goal, NULL, g_string_new(NULL),
		                  open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) };
	ChildSpec spec = { .argv = (const char *const *)argv,
		           .env = (const char *const *)env,
		           .registry = batch->registry,
		           .grace_ms = STOP_PATIENCE_MS,
		           .on_output = take_output,
		           .data = process };
	process->child = child_start(&spec, error);
	if (!process->child)
		return false;
	g_ptr_array_add(machine->processes, g_steal_pointer(&process));
	return true;
}

static bool end_process(ThisMachine *machine, guint index, GError **error)
{
	g_autoptr(GoalProcess) process = g_ptr_array_steal_index(machine->processes, index);
	BatchGoal *goal = process->goal;
	Spend before = goal->result.spend;
	json_auto_t *answer = json_loadb(process->answer->str, process->answer->len, 0, NULL);
	batch_goal_take_answer(goal, answer, child_result(process->child)->exit_code);
	return batch_end_goal(machine->batch, goal, before, error);
}

static bool watch_processes(Executor *executor, GError **error)
{
	ThisMachine *machine = (ThisMachine *)executor;
	g_autoptr(GPtrArray) children = g_ptr_array_new();
	EACH (const GoalProcess, process, machine->processes)
		g_ptr_array_add(children, process->child);
	child_poll((Child *const *)children->pdata, children->len, POLL_MS);
	for (guint i = children->len; i-- > 0;)
		if (child_result(children->pdata[i]) && !end_process(machine, i, error))
			return false;
	return true;
}

/* A runner that is stopped cannot pass that on to its agents. */
static void follow_suspension(bool suspended, void *data)
{
	const ThisMachine *machine = data;
	platform_signal_marked(machine->mark, suspended ? SIGSTOP : SIGCONT);
}

static void stop_processes(Executor *executor)
{
	ThisMachine *machine = (ThisMachine *)executor;
	EACH (GoalProcess, process, machine->processes)
		child_stop(process->child);
	/* A result that cannot be stored is found again by the next command. */
	while (machine->processes->len)
		watch_processes(executor, NULL);
	suspend_stop_listening(machine);
	g_ptr_array_unref(machine->processes);
	g_free(machine->mark);
	g_free(machine);
}

Executor *executor_on_this_machine(Batch *batch)
{
	g_autofree char *name = g_uuid_string_random();
	ThisMachine *machine = g_new(ThisMachine, 1);
	*machine = (ThisMachine){ { start_process, watch_processes, stop_processes },
		                  batch,
		                  g_ptr_array_new(),
		                  g_strconcat(MARK_VARIABLE "=", name, NULL) };
	suspend_listen(follow_suspension, machine);
	return &machine->executor;
}
