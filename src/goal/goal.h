/*
 * An open goal: the core's rules joined to the store and the tree.
 *
 *	goal_begin()    locks and loads; the facts know the time
 *	goal_look()     the facts know the tree too
 *	...             rules of the core, on goal->transition
 *	goal_commit()   stores their events, and unlocks
 *
 * Whatever is not committed is dropped by the next load. A reader uses goal_read() in place of
 * goal_begin(): it holds no lock afterwards, and sees what time has done (a lease that expired) without
 * storing it. Task and Predicate pointers stay valid for the goal's life; other pointers into the state
 * do not outlive a load or an event.
 */
#pragma once
#include "core/next.h"
#include "core/transition.h"
#include "goal/observer.h"
#include "goal/workspace.h"
#include "store/store.h"

typedef struct {
	char *root;
	char *children; /* the registry of its checks and agents (base/child.h) */
	Store *store;
	State *state; /* the store's */
	Transition transition;
	Observer observer;
	bool named_explicitly;  /* so a command that is shown for it has to name it too */
	bool runner_alive;      /* this process, or another, as of the last load */
	bool own_evidence_only; /* trust only checks that this process ran */

	bool defers_adoption; /* a look leaves a person's changes unadopted, for a command that names some */

	Workspace *workspace; /* the project's own; NULL until goal_workspace() or a look */

	/* Private. */
	const Contract *workspace_contract; /* whose scope the workspace was opened with */
	GHashTable *symlinked_scopes;
	bool *trusted;
	char *snapshot; /* the facts' */
	GHashTable *own_evidence;
	GPtrArray *diff_doubts; /* these four are goal/tree_doubts.c's */
	GStrv tolerated;
	char *diff_read_for;
	GHashTable *judged_patches;
	GPtrArray *secrets;
	GArray *suspensions;
	char *needs_person;
	int64_t next_measuring_us;
	Fd runner_lock;
	bool locked;
} Goal;

/* `folder` is the goal's own, absolute and resolved. */
Goal *goal_new(const char *folder);
void goal_free(Goal *goal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Goal, goal_free)

/* Does nothing but move the clock on, if a change is already begun. */
MUST_CHECK bool goal_begin(Goal *goal, GError **error);
MUST_CHECK bool goal_commit(Goal *goal, GError **error);
MUST_CHECK bool goal_read(Goal *goal, GError **error);

/* goal_read(), if the state has changed on disk: cheap enough to call while waiting. Not within a change. */
MUST_CHECK bool goal_refresh(Goal *goal, GError **error);

MUST_CHECK bool goal_look(Goal *goal, TreeScanMode mode, GError **error);

/* goal_begin(), and a look unless this change has had one. */
MUST_CHECK bool goal_begin_looking(Goal *goal, GError **error);

/* Moves the facts' clock on, and applies what time has done. */
void goal_tick(Goal *goal);

/* The next step, from the last look. */
Step goal_next(Goal *goal);

/* The project's own workspace, under the present contract and baseline; and its tree. */
Workspace *goal_workspace(Goal *goal);
Tree *goal_tree(Goal *goal);

/* The project's last scan. */
const TreeScan *goal_scan(const Goal *goal);

/* A file in the goal's folder. */
char *goal_path(const Goal *goal, const char *name);

/* For goal_path(): a folder for files that are about to be replaced. It is new, even after a kill in mid-restore. */
char *goal_new_restored_name(const Goal *goal);

/* A copy of `text` (or NULL) without the secrets of our environment and of the project's .env files. */
char *goal_mask(const Goal *goal, const char *text);

/* Tells the observer, with secrets masked. */
void goal_say(const Goal *goal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a runner started this process, or one above it, as an agent: $RAPHAEL_ROLE is set. */
bool goal_caller_is_agent(void);

/*
 * Whether a check's command and output must be kept from this process: it is hidden, and a worker may read what the
 * process prints. A session's worker has no $RAPHAEL_ROLE, so while a goal has a session only a terminal is shown them.
 */
bool goal_conceals(const Goal *goal, const Predicate *predicate);

/* The canonical contract as the caller may see it. goal_events() does the same for the journal. */
json_t *goal_shown_contract(const Goal *goal);

/* The committed events after `from`, which is advanced; start with it zeroed. Load the goal first. */
json_t *goal_events(const Goal *goal, JournalHead *from, GError **error);

/*
 * Waits up to a second for the runner's lock to be free. A runner that is killed while it starts a child seems to live
 * on, since the child shares that lock until its exec.
 */
void goal_await_dying_runner(const Goal *goal);

/* Makes this process the goal's one runner until the goal is freed. Refused while another lives. */
MUST_CHECK bool goal_become_runner(Goal *goal, GError **error);

/* Leaves a sign of life, from which the clock stops if this runner is killed. */
void goal_runner_beat(const Goal *goal);

/* When it left the last one, or 0. */
int64_t goal_last_beat_ms(const Goal *goal);

/* Refuses `command` while another process is the goal's runner. */
MUST_CHECK bool goal_require_no_runner(const Goal *goal, const char *command, GError **error);
