#include "base/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/platform.h"
#include "base/suspend.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Descendants inherit it, so they can be found even if the pid was never noted, or they left the group. */
#define MARK_VARIABLE "RAPHAEL_CHILD"

/* Added to the name of a child's note when the child has ended and its leftovers live on. */
#define LEFTOVERS_SUFFIX ".leftovers"

extern char **environ; // NOLINT(readability-redundant-declaration): not every libc declares it

enum {
	PIPE_OUT = CHILD_STDOUT,
	PIPE_ERR = CHILD_STDERR,
	PIPE_IN,
	EXIT_NOTICE,
	DESCRIPTORS,
	RECHECK_MS = 5,
	LEADER_STOP_MS = 1000,
	READS_PER_TURN = 32,
	UNREAD_MAX_BYTES = 4 * MIB,
};

struct Child {
	pid_t pid;
	int fds[DESCRIPTORS];
	GString *input;
	size_t input_sent;
	ChildSpec spec; /* its timeouts and callback only: the rest was borrowed */
	char *mark;     /* "RAPHAEL_CHILD=..." */
	char *note;     /* its file in the registry */
	Fd note_lock;   /* held for as long as we live, which tells our children from orphans */
	int64_t started_ms, last_output_ms;
	int64_t signal_at_ms; /* while it is asked to end with no signal yet */
	int64_t kill_at_ms;   /* set once it was asked to end */
	bool reaped, done;
	bool left_nothing; /* no marked process outlived it */
	ChildResult result;
};

static bool is_program(const char *path)
{
	return access(path, X_OK) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

char *child_find_program(const char *name, const char *cwd, const char *const *env)
{
	const char *search = env ? g_environ_getenv((GStrv)env, "PATH") : g_getenv("PATH");
	g_auto(GStrv) folders = g_strsplit(strchr(name, '/') ? "." : search ? search : "/usr/bin:/bin", ":", -1);
	EACH_STRING (folder, folders) {
		g_autofree char *base = g_canonicalize_filename(folder, cwd);
		g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(base, name, NULL);
		if (is_program(path))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* Opens one pipe to the child; `theirs` gets the other end. */
static int connect_pipe(Child *child, int which, Fd *theirs)
{
	int ends[2];
	if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
		return errno;
	child->fds[which] = ends[which == PIPE_IN];
	*theirs = ends[which != PIPE_IN];
	return fcntl(child->fds[which], F_SETFL, O_NONBLOCK) == 0 ? 0 : errno;
}

/* Returns 0 or an errno. */
static int spawn(Child *child, const ChildSpec *spec, const char *program, char *const *env)
{
	g_auto(Fd) in = -1, out = -1, err = -1;
	int fault = spec->interactive ? 0 : connect_pipe(child, PIPE_OUT, &out);
	if (!fault && !spec->interactive && !spec->merge_stderr)
		fault = connect_pipe(child, PIPE_ERR, &err);
	if (!fault && spec->input)
		fault = connect_pipe(child, PIPE_IN, &in);
	if (fault)
		return fault;

	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	if (spec->input)
		posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
	else if (!spec->interactive)
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (!spec->interactive) {
		posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
		posix_spawn_file_actions_adddup2(&actions, spec->merge_stderr ? out : err, STDERR_FILENO);
	}
	if (spec->cwd)
		posix_spawn_file_actions_addchdir_np(&actions, spec->cwd);

	posix_spawnattr_t attributes;
	sigset_t defaults;
	sigemptyset(&defaults);
	sigaddset(&defaults, SIGPIPE);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &defaults);
	posix_spawnattr_setflags(&attributes,
	                         (short)((spec->interactive ? 0 : POSIX_SPAWN_SETSID) | POSIX_SPAWN_SETSIGDEF));

	fault = posix_spawn(&child->pid, program, &actions, &attributes, (char *const *)spec->argv, env);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return fault;
}

/* The note exists before the child does, so that no moment of a kill leaves an unknown orphan. */
static int spawn_registered(Child *child, const ChildSpec *spec, const char *program, char *const *env)
{
	g_autofree char *name = g_uuid_string_random();
	child->mark = g_strconcat(MARK_VARIABLE "=", name, NULL);
	child->note = g_build_filename(spec->registry, name, NULL);
	g_auto(GStrv) marked = g_environ_setenv(g_strdupv((GStrv)env), MARK_VARIABLE, name, true);
	child->note_lock = file_lock(child->note, LOCK_EXCLUSIVE, -1, NULL);
	platform_mark_children(child->mark);
	int fault = spawn(child, spec, program, marked);
	platform_unmark_children();
	g_autofree char *identity = fault ? NULL : platform_process_identity(child->pid);
	if (child->note_lock >= 0 && identity)
		dprintf(child->note_lock, "%d %s", (int)child->pid, identity);
	return fault;
}

static void describe_failure(const ChildSpec *spec, bool found, int fault, GError **error)
{
	const char *name = spec->argv[0];
	if (spec->cwd && !g_file_test(spec->cwd, G_FILE_TEST_IS_DIR))
		error_set(error, EXIT_USAGE, "cannot-start", "cannot start %s: there is no folder %s", name, spec->cwd);
	else if (!found)
		error_set(error, EXIT_USAGE, "cannot-start", "cannot start %s: %s", name,
		          strchr(name, '/') ? "it is not an executable file" : "no such program is on PATH");
	else
		error_set(error, EXIT_USAGE, "cannot-start", "cannot start %s: %s%s", name, g_strerror(fault),
		          fault == ENOEXEC || fault == ENOENT ? " (check its #! line)" : "");
}

/* Before its group: a shell whose new child is stopped before the exec would hang in vfork(), and never show as
 * stopped. */
static void suspend_leader(const Child *child)
{
	kill(child->pid, SIGSTOP);
	for (int waited_ms = 0; waited_ms < LEADER_STOP_MS; waited_ms += RECHECK_MS) {
		siginfo_t info = { 0 };
		if (waitid(P_PID, (id_t)child->pid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
			return;
		g_usleep((gulong)RECHECK_MS * 1000);
	}
}

/* SIGSTOP, because the kernel drops SIGTSTP for a group that has no terminal. */
static void follow_suspension(bool suspended, void *data)
{
	const Child *child = data;
	int number = suspended ? SIGSTOP : SIGCONT;
	if (child->done)
		return;
	if (suspended && !child->reaped)
		suspend_leader(child);
	kill(-child->pid, number);
	if (child->mark)
		platform_signal_marked(child->mark, number);
}

Child *child_start(const ChildSpec *spec, GError **error)
{
	g_autoptr(Child) child = g_new(Child, 1);
	*child = (Child){ .fds = { -1, -1, -1, -1 }, .spec = *spec, .note_lock = -1, .done = true };
	g_autofree char *program = child_find_program(spec->argv[0], spec->cwd, spec->env);
	if (!spec->interactive)
		suspend_listen(follow_suspension, child);
	char *const *env = spec->env ? (char *const *)spec->env : environ;
	int fault = program ? (spec->registry ? spawn_registered : spawn)(child, spec, program, env) : ENOENT;
	if (fault) {
		describe_failure(spec, program != NULL, fault, error);
		return NULL;
	}
	child->done = false;
	child->input = g_string_new_len(spec->input, (gssize)spec->input_size);
	child->fds[EXIT_NOTICE] = platform_exit_descriptor(child->pid);
	child->started_ms = child->last_output_ms = clock_monotonic_ms();
	return g_steal_pointer(&child);
}

/* Whether anything was there to get the signal. */
static bool signal_all(Child *child, int number)
{
	if (child->spec.interactive)
		return !child->reaped && kill(child->pid, number) == 0;
	bool found = kill(-child->pid, number) == 0;
	bool ends_marked = child->result.ending != CHILD_ENDED || child->spec.leftovers == LEFTOVERS_ENDED;
	if (!child->mark || !ends_marked || child->left_nothing)
		return found;
	found |= platform_signal_marked(child->mark, number) > 0;
	child->left_nothing = child->reaped && !found;
	return found;
}

static void send_first_signal(Child *child)
{
	child->signal_at_ms = 0;
	child->kill_at_ms = clock_monotonic_ms() + (child->spec.grace_ms ? child->spec.grace_ms : CHILD_GRACE_MS);
	if (child->spec.stops_on_interrupt && child->result.ending != CHILD_ENDED)
		kill(-child->pid, SIGINT);
	else
		signal_all(child, SIGTERM);
}

static void delay_first_signal(Child *child)
{
	child->signal_at_ms = clock_monotonic_ms() + CHILD_GRACE_MS;
	child->kill_at_ms = child->signal_at_ms + CHILD_GRACE_MS;
}

static void begin_ending(Child *child, ChildEnding ending)
{
	if (child->kill_at_ms || child->done)
		return;
	child->result.ending = ending;
	if (child->spec.ask_to_stop && !child->reaped) {
		delay_first_signal(child);
		child->spec.ask_to_stop(child->spec.data);
	} else {
		send_first_signal(child);
	}
}

void child_stop(Child *child)
{
	begin_ending(child, CHILD_STOPPED);
}

void child_note_activity(Child *child)
{
	child->last_output_ms = clock_monotonic_ms();
}

static void read_output(Child *child, ChildStream stream)
{
	char buffer[32768];
	for (int turn = 0; turn < READS_PER_TURN && child->fds[stream] >= 0; turn++) {
		ssize_t count = read(child->fds[stream], buffer, sizeof buffer);
		if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
			fd_close(&child->fds[stream]);
		if (count <= 0)
			return;
		child_note_activity(child);
		if (child->spec.on_output)
			child->spec.on_output(stream, buffer, (size_t)count, child->spec.data);
	}
}

static void write_input(Child *child)
{
	if (child->fds[PIPE_IN] < 0)
		return;
	ssize_t count = write(child->fds[PIPE_IN], child->input->str + child->input_sent,
	                      child->input->len - child->input_sent);
	child->input_sent += (size_t)MAX(count, 0);
	bool broken = count < 0 && errno != EAGAIN && errno != EINTR;
	if (broken || (child->input_sent == child->input->len && !child->spec.keeps_input_open))
		fd_close(&child->fds[PIPE_IN]);
}

bool child_send(Child *child, const char *bytes, size_t size)
{
	if (child->fds[PIPE_IN] < 0)
		return true;
	if (child->input->len - child->input_sent > UNREAD_MAX_BYTES)
		return false;
	g_string_erase(child->input, 0, (gssize)child->input_sent);
	child->input_sent = 0;
	g_string_append_len(child->input, bytes, (gssize)size);
	write_input(child);
	return true;
}

void child_dismiss(Child *child)
{
	child->spec.keeps_input_open = false;
	write_input(child);
	if (!child->kill_at_ms)
		delay_first_signal(child);
}

/* A program that handles Ctrl-Z may stop itself alone, and the shell takes the terminal back only once we stop too. */
static void stop_along(const Child *child)
{
	kill(0, SIGTSTP);
	suspend_if_asked();
	kill(child->pid, SIGCONT);
}

static void reap(Child *child)
{
	int status = 0;
	pid_t ended = waitpid(child->pid, &status, WNOHANG | (child->spec.interactive ? WUNTRACED : 0));
	if (ended > 0 && WIFSTOPPED(status))
		stop_along(child);
	if (ended == 0 || WIFSTOPPED(status))
		return;
	child->reaped = true;
	child->result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->result.exit_code = child->result.signal ? 128 + child->result.signal : WEXITSTATUS(status);
	if (ended < 0) /* its status was lost, and must not read as a success */
		child->result.exit_code = 255;
	child->result.duration_ms = clock_monotonic_ms() - child->started_ms;
	fd_close(&child->fds[EXIT_NOTICE]);
	begin_ending(child, CHILD_ENDED);
}

static void advance(Child *child)
{
	write_input(child);
	if (!child->reaped)
		reap(child);
	int64_t now_ms = clock_monotonic_ms();
	if (child->signal_at_ms && (child->reaped || now_ms >= child->signal_at_ms))
		send_first_signal(child);
	bool grace_over = child->kill_at_ms && now_ms >= child->kill_at_ms;
	if (grace_over)
		signal_all(child, SIGKILL);
	child->done = child->reaped && (grace_over || !signal_all(child, 0));
	read_output(child, CHILD_STDOUT);
	read_output(child, CHILD_STDERR);
	if (child->spec.timeout_ms && now_ms - child->started_ms >= child->spec.timeout_ms)
		begin_ending(child, CHILD_TIMED_OUT);
	if (child->spec.idle_timeout_ms && now_ms - child->last_output_ms >= child->spec.idle_timeout_ms)
		begin_ending(child, CHILD_WENT_IDLE);
}

/* How long the child can be left alone if none of its descriptors stirs. */
static int64_t quiet_ms(const Child *child, int64_t now_ms)
{
	int64_t quiet = G_MAXINT;
	if (child->kill_at_ms || child->fds[EXIT_NOTICE] < 0)
		return RECHECK_MS;
	if (child->spec.timeout_ms)
		quiet = MIN(quiet, child->started_ms + child->spec.timeout_ms - now_ms);
	if (child->spec.idle_timeout_ms)
		quiet = MIN(quiet, child->last_output_ms + child->spec.idle_timeout_ms - now_ms);
	return MAX(quiet, 0);
}

static struct pollfd event_to_await(const Child *child, int which)
{
	if (which != PIPE_IN)
		return (struct pollfd){ child->fds[which], POLLIN };
	bool would_spin = child->spec.keeps_input_open && child->input_sent == child->input->len;
	return (struct pollfd){ would_spin ? -1 : child->fds[which], POLLOUT };
}

void child_poll(Child *const *children, size_t count, int patience_ms)
{
	suspend_if_asked();
	g_autofree struct pollfd *watched = g_new0(struct pollfd, count * DESCRIPTORS + 1);
	nfds_t used = 0;
	int64_t now_ms = clock_monotonic_ms(), wait_ms = patience_ms;
	for (size_t i = 0; i < count; i++) {
		wait_ms = MIN(wait_ms, children[i]->done ? 0 : quiet_ms(children[i], now_ms));
		for (int which = 0; which < DESCRIPTORS; which++)
			watched[used++] = event_to_await(children[i], which);
	}
	poll(watched, used, (int)wait_ms);
	suspend_if_asked();
	for (size_t i = 0; i < count; i++)
		if (!children[i]->done)
			advance(children[i]);
}

const ChildResult *child_result(const Child *child)
{
	return child->done ? &child->result : NULL;
}

static void wait_for_end(Child *child)
{
	while (!child->done)
		child_poll(&child, 1, G_MAXINT);
}

static void remove_note(const Child *child)
{
	g_autofree char *kept = g_strconcat(child->note, LEFTOVERS_SUFFIX, NULL);
	bool keeps = child->spec.leftovers == LEFTOVERS_NOTED && platform_signal_marked(child->mark, 0) > 0;
	if (!keeps || rename(child->note, kept) != 0)
		unlink(child->note);
}

void child_free(Child *child)
{
	child->spec.on_output = NULL;
	child->spec.ask_to_stop = NULL;
	child_stop(child);
	wait_for_end(child);
	suspend_stop_listening(child);
	for (int which = 0; which < DESCRIPTORS; which++)
		fd_close(&child->fds[which]);
	if (child->note)
		remove_note(child);
	fd_close(&child->note_lock);
	if (child->input)
		g_string_free(child->input, true);
	g_free(child->note);
	g_free(child->mark);
	g_free(child);
}

static void collect(ChildStream stream, const char *bytes, size_t size, void *data)
{
	GString **sinks = data;
	if (sinks[stream])
		g_string_append_len(sinks[stream], bytes, (gssize)size);
}

int child_capture(const ChildSpec *spec, GString *out, GString *err, GError **error)
{
	GString *sinks[] = { out, err };
	ChildSpec collecting = *spec;
	collecting.on_output = collect;
	collecting.data = sinks;
	g_autoptr(Child) child = child_start(&collecting, error);
	if (!child)
		return -1;
	wait_for_end(child);
	return child->result.exit_code;
}

/* The orphan's pid, if the process that has it now is still the one that the note describes; else 0. */
static pid_t noted_leader(const char *note)
{
	g_autofree char *text = NULL;
	if (!g_file_get_contents(note, &text, NULL, NULL))
		return 0;
	char *rest = NULL;
	pid_t pid = (pid_t)g_ascii_strtoll(text, &rest, 10);
	g_autofree char *identity = pid > 1 && *rest ? platform_process_identity(pid) : NULL;
	return identity && text_equal(identity, rest + 1) ? pid : 0;
}

/* Waits for what was sent SIGTERM at `asked_ms`, and kills it after the grace period. */
static void await_orphan(const char *note, const char *mark, pid_t group, int64_t asked_ms)
{
	for (bool alive = true; alive && clock_monotonic_ms() - asked_ms < (int64_t)3 * CHILD_GRACE_MS;) {
		g_usleep((gulong)RECHECK_MS * 1000);
		int number = clock_monotonic_ms() - asked_ms < CHILD_GRACE_MS ? 0 : SIGKILL;
		alive = platform_signal_marked(mark, number) > 0 || noted_leader(note);
		if (group && (number || !alive))
			kill(-group, SIGKILL);
	}
}

static char *mark_of_note(const char *name)
{
	return g_strdup_printf(MARK_VARIABLE "=%.*s", (int)strcspn(name, "."), name);
}

int child_end_orphans(const char *registry)
{
	g_auto(GStrv) names = folder_list(registry);
	int count = 0;
	EACH_STRING (name, names) {
		if (g_str_has_suffix(name, LEFTOVERS_SUFFIX))
			continue;
		g_autofree char *note = g_build_filename(registry, name, NULL);
		g_auto(Fd) abandoned = file_lock(note, LOCK_SHARED, 0, NULL);
		if (abandoned < 0)
			continue;
		g_autofree char *mark = mark_of_note(name);
		pid_t group = noted_leader(note);
		bool found = platform_signal_marked(mark, SIGTERM) > 0;
		found |= group && kill(-group, SIGTERM) == 0;
		if (found)
			await_orphan(note, mark, group, clock_monotonic_ms());
		count += found;
		unlink(note);
	}
	return count;
}

void child_end_leftovers(const char *registry)
{
	g_auto(GStrv) names = folder_list(registry);
	g_autoptr(GPtrArray) asked = g_ptr_array_new();
	/* All are asked first, so that they share one grace period. */
	EACH_STRING (name, names) {
		if (!g_str_has_suffix(name, LEFTOVERS_SUFFIX))
			continue;
		g_autofree char *mark = mark_of_note(name);
		platform_signal_marked(mark, SIGTERM);
		g_ptr_array_add(asked, (char *)name);
	}
	int64_t asked_ms = clock_monotonic_ms();
	EACH (char, name, asked) {
		g_autofree char *note = g_build_filename(registry, name, NULL), *mark = mark_of_note(name);
		await_orphan(note, mark, 0, asked_ms);
		unlink(note);
	}
}
