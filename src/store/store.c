#include "store/store.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/migration.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

/* state_hash is the SHA-256 of the file up to this key, so checking it needs no canonical form. */
#define SEAL_KEY ",\"state_hash\":\""
#define SEAL_END "\"}\n"
#define STATE_MAX_BYTES (256 * MIB)

enum {
	SEAL_LENGTH = sizeof SEAL_KEY - 1 + HASH_HEX_LENGTH + sizeof SEAL_END - 1,
};

Store *store_new(const char *folder)
{
	Store *store = g_new0(Store, 1);
	store->folder = g_strdup(folder);
	store->state_path = g_build_filename(folder, STATE_FILE, NULL);
	store->journal_path = g_build_filename(folder, "events.jsonl", NULL);
	store->state = state_new();
	store->stored = g_string_new(NULL);
	store->lock = -1;
	return store;
}

void store_free(Store *store)
{
	store_unlock(store);
	state_free(store->state);
	g_string_free(store->stored, true);
	g_free(store->journal_path);
	g_free(store->state_path);
	g_free(store->opening);
	g_free(store->opening_for);
	g_free(store->folder);
	g_free(store);
}

static bool missing(const Store *store, GError **error)
{
	if (file_is_forbidden(store->state_path))
		return fail_errno(error, "read", store->state_path);
	if (store->head.seq)
		return fail(error, EXIT_STATE, "state-missing",
		            "%s was removed while the goal was in use, and its budgets with it. The work tree is as it "
		            "was left: look it over before you start a new goal.",
		            store->state_path);
	if (g_file_test(store->journal_path, G_FILE_TEST_EXISTS))
		return fail(
		        error, EXIT_STATE, "state-missing",
		        "%s is gone, though the goal's journal is there. Put the goal's folder back from a copy, or "
		        "start anew with --fresh.",
		        store->state_path);
	return fail(error, EXIT_STATE, "state-missing", "there is no %s. `raphael list` shows the project's goals.",
	            store->state_path);
}

static bool damaged(const Store *store, const char *what, GError **error)
{
	return fail(error, EXIT_STATE, "state-damaged",
	            "%s is damaged: %s. Put the goal's folder back from a copy, or start anew with --fresh; the files "
	            "are left as they are.",
	            store->state_path, what);
}

static char *lock_path(const Store *store)
{
	return g_strconcat(store->state_path, ".lock", NULL);
}

bool store_is_busy(const Store *store)
{
	g_autofree char *path = lock_path(store);
	g_auto(Fd) lock = file_lock(path, LOCK_EXCLUSIVE, SECOND_MS, NULL);
	return lock < 0;
}

bool store_lock(Store *store, LockKind kind, GError **error)
{
	g_autofree char *path = lock_path(store);
	store_unlock(store);
	if (!g_file_test(store->state_path, G_FILE_TEST_EXISTS))
		return missing(store, error);
	if (kind == LOCK_SHARED && !g_file_test(path, G_FILE_TEST_EXISTS))
		return true; /* a copy without its lock file has no writer */
	store->lock = file_lock(path, kind, -1, error);
	return store->lock >= 0;
}

void store_unlock(Store *store)
{
	fd_close(&store->lock);
}

static char *seal_of(const char *body, size_t length)
{
	g_autofree char *hash = hash_bytes(body, length);
	return g_strconcat(SEAL_KEY, hash, SEAL_END, NULL);
}

static bool is_sealed(const GString *bytes)
{
	g_autofree char *seal = bytes->len > SEAL_LENGTH ? seal_of(bytes->str, bytes->len - SEAL_LENGTH) : NULL;
	return seal && g_str_has_suffix(bytes->str, seal);
}

/* A goal that was set aside for a fresh one of the same id lies in "<id>.<number>". */
static bool lies_in_project(const Store *store, const char *root)
{
	const char *id = store->state->contract->goal_id;
	g_autofree char *home = g_build_filename(root, STATE_FOLDER, id, NULL);
	g_autofree char *here = g_utf8_make_valid(store->folder, -1);
	if (!g_str_has_prefix(here, home))
		return false;
	const char *rest = here + strlen(home);
	return !*rest || (*rest == '.' && g_ascii_string_to_unsigned(rest + 1, 10, 1, G_MAXINT, NULL, NULL));
}

bool store_has_moved(const Store *store)
{
	return !lies_in_project(store, store->state->project_root);
}

bool store_require_unmoved(const Store *store, GError **error)
{
	if (!store_has_moved(store))
		return true;
	g_autofree char *state_path = text_shell_word(store->state_path);
	return fail(
	        error, EXIT_STATE, "state-moved",
	        "goal %s was begun in %s: the project was moved or copied. To go on with it here, with what it has "
	        "spent, run `raphael amend --moved --state %s`. Or move the project back, or start anew with --fresh.",
	        store->state->contract->goal_id, store->state->project_root, state_path);
}

static bool check_place(const Store *store, GError **error)
{
	if (!store_has_moved(store))
		return true;
	g_autofree char *goals = g_path_get_dirname(store->folder);
	g_autofree char *root = g_path_get_dirname(goals);
	g_autofree char *valid_root = g_utf8_make_valid(root, -1);
	const char *id = store->state->contract->goal_id;
	if (!lies_in_project(store, valid_root))
		return fail(error, EXIT_STATE, "state-moved",
		            "%s belongs in %s/" STATE_FOLDER
		            "/%s: the goal's folder was renamed or copied. Put it back.",
		            store->state_path, store->state->project_root, id);
	return store->may_have_moved || store_require_unmoved(store, error);
}

static bool take_contract(State *state, const json_t *document)
{
	json_t *canonical = json_object_get(document, "contract");
	if (!state->contract || !json_equal(state->contract->canonical, canonical)) {
		Contract *contract = canonical ? contract_from_stored(canonical, NULL) : NULL;
		if (!contract)
			return false;
		state_set_contract(state, contract);
	}
	return text_equal(state->contract->hash, json_get_string(document, "contract_hash"));
}

static bool parse(Store *store, const GString *bytes, GError **error)
{
	json_auto_t *document = json_loadb(bytes->str, bytes->len, 0, NULL);
	int64_t format = json_get_integer(document, "format");
	if (format > STORE_FORMAT)
		return fail(error, EXIT_STATE, "unknown-format",
		            "%s has format %" PRId64 ", and this raphael reads up to format %d. Upgrade raphael.",
		            store->state_path, format, STORE_FORMAT);
	if (format < 1)
		return damaged(store, document ? "it names no known format" : "it is not JSON", error);
	if (!is_sealed(bytes))
		return damaged(store, "it does not match its state_hash, so it was edited", error);
	if (!take_contract(store->state, document))
		return damaged(store, "its contract does not match its contract_hash", error);

	const json_t *journal = json_object_get(document, "journal");
	json_t *stored = json_object_get(document, "state");
	const char *hash = json_get_string(journal, "hash");
	JournalHead head = { json_get_integer(journal, "seq"), json_get_integer(journal, "bytes") };
	if (!hash || !state_load(store->state, stored) || head.seq != store->state->seq ||
	    !text_equal(store->state->project_root, json_get_string(document, "project_root")))
		return damaged(store, "its parts do not agree", error);
	g_strlcpy(head.hash, hash, sizeof head.hash);
	if (store->head.seq && (head.seq < store->head.seq || !journal_holds(store->journal_path, &store->head, NULL)))
		return damaged(store, "it was set back or replaced while the goal was in use", error);
	if (format < STORE_FORMAT && !migration_replay(store->journal_path, &head, stored, store->state, error))
		return false;
	store->head = head;
	return check_place(store, error);
}

bool store_load(Store *store, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_auto(Fd) fd = open(store->state_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0 && errno == ENOENT)
		return missing(store, error);
	if (fd < 0 || fstat(fd, &store->seen) != 0 || !fd_read_all(fd, bytes, STATE_MAX_BYTES))
		return fail_errno(error, "read", store->state_path);

	bool unchanged = bytes->len && store->state->seq == store->head.seq && g_string_equal(bytes, store->stored);
	if (!unchanged) {
		g_string_truncate(store->stored, 0);
		if (!parse(store, bytes, error))
			return false;
		g_string_append_len(store->stored, bytes->str, (gssize)bytes->len);
	}
	return journal_ends_at(store->journal_path, &store->head, error);
}

/* The start of the state's file, up to the contract's hash. A long list is half of that file, and rarely changes. */
static const char *opening_of(Store *store)
{
	const Contract *contract = store->state->contract;
	if (!text_equal(store->opening_for, contract->hash)) {
		json_auto_t *document = json_pack("{si sO ss}", "format", STORE_FORMAT, "contract", contract->canonical,
		                                  "contract_hash", contract->hash);
		g_free(store->opening);
		store->opening = json_format(document, JSON_COMPACT);
		store->opening[strlen(store->opening) - 1] = ',';
		text_set(&store->opening_for, contract->hash);
	}
	return store->opening;
}

static GString *serialize(Store *store, const JournalHead *head)
{
	const State *state = store->state;
	json_auto_t *rest = json_pack("{ss so s{sI sI ss}}", "project_root", state->project_root, "state",
	                              state_to_json(state), "journal", "seq", (json_int_t)head->seq, "bytes",
	                              (json_int_t)head->bytes, "hash", head->hash);
	g_autofree char *text = json_format(rest, JSON_COMPACT);
	GString *bytes = g_string_new(opening_of(store));
	g_string_append_len(bytes, text + 1, (gssize)(strlen(text) - strlen("{}")));
	g_autofree char *seal = seal_of(bytes->str, bytes->len);
	return g_string_append(bytes, seal);
}

bool store_commit(Store *store, const json_t *events, GError **error)
{
	JournalHead head = store->head;
	if (!journal_append(store->journal_path, &head, events, error))
		return false;
	g_autoptr(GString) bytes = serialize(store, &head);
	if (!file_replace(store->state_path, bytes->str, bytes->len, 0666, error))
		return false;
	store->head = head;
	g_string_free(store->stored, true);
	store->stored = g_steal_pointer(&bytes);
	if (stat(store->state_path, &store->seen) != 0)
		store->seen = (struct stat){ 0 };
	return true;
}

/* The journal's size settles it where an inode was reused within the same second. */
bool store_has_changed(const Store *store)
{
	struct stat now, journal;
	return stat(store->state_path, &now) != 0 || now.st_ino != store->seen.st_ino ||
	       now.st_size != store->seen.st_size || now.st_ctime != store->seen.st_ctime ||
	       stat(store->journal_path, &journal) != 0 || journal.st_size != store->head.bytes;
}
