#include "batch/on_kubernetes.h"

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "batch/manifests.h"
#include "batch/pod_log.h"
#include "forge/remote.h"
#include "git/queries.h"
#include "lists/input.h"

#include <inttypes.h>
#include <unistd.h>

#define KUBECTL_TIMEOUT_MS (5 * MINUTE_MS)
#define OUTAGE_PATIENCE_MS (10 * MINUTE_MS)

/* A line for each Job and each pod, with the fields of ListedField. */
#define LISTING_FORMAT                                                                                                 \
	"--output=jsonpath={range .items[*]}{.kind}|{.metadata.name}|{.metadata.labels.job-name}|"                     \
	"{.status.conditions[?(@.status==\"True\")].type}|{.status.phase} "                                            \
	"{.status.containerStatuses[*].state.waiting.reason}"                                                          \
	"{.status.conditions[?(@.status==\"False\")].message}{\"\\n\"}{end}"

typedef enum {
	LISTED_KIND,
	LISTED_NAME,
	LISTED_JOB,
	LISTED_CONDITIONS,
	LISTED_STATE,
	LISTED_FIELD_COUNT,
} ListedField;

typedef struct {
	GStrv fields; /* by ListedField */
} ListedObject;

enum {
	WATCH_EVERY_MS = 2000,
	TRIES_TO_READ_LOG = 15,
	COMPLAINT_MAX_BYTES = 600,
};

typedef struct {
	Executor executor;
	Batch *batch;
	const char *namespace;
	PodTemplate pod;
	GStrv texts; /* that `pod` and `commit` borrow */
	const char *commit;
	int64_t answered_ms; /* when the cluster last did */
	bool warned;
} Cluster;

static void cluster_free(Cluster *cluster)
{
	g_strfreev(cluster->texts);
	g_free(cluster);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)

static GString *kubectl(const Cluster *cluster, const char *const *args, const char *input, GError **error)
{
	g_auto(GStrv) argv = g_strdupv((char *[]){ "kubectl", "--request-timeout=2m", NULL });
	if (cluster->namespace) {
		strings_add(&argv, "--namespace");
		strings_add(&argv, cluster->namespace);
	}
	EACH_STRING (arg, args)
		strings_add(&argv, arg);
	g_autoptr(GString) out = g_string_new(NULL), err = g_string_new(NULL);
	ChildSpec spec = { .argv = (const char *const *)argv,
		           .input = input,
		           .input_size = input ? strlen(input) : 0,
		           .timeout_ms = KUBECTL_TIMEOUT_MS };
	int code = child_capture(&spec, out, err, error);
	if (code == 0)
		return g_steal_pointer(&out);
	if (code < 0)
		return NULL;
	g_autofree char *complaint = text_preview(g_strchomp(err->str), COMPLAINT_MAX_BYTES);
	error_set(error, EXIT_USAGE, "kubectl-failed", "`kubectl %s` failed: %s", args[0], complaint);
	return NULL;
}

static void listed_object_free(void *data)
{
	ListedObject *object = data;
	g_strfreev(object->fields);
	g_free(object);
}

/* Of ListedObject, the oldest first. */
static GPtrArray *list_objects(const Cluster *cluster, GError **error)
{
	const char *const args[] = {
		"get",          "jobs,pods", "--selector=" MANIFEST_SELECTOR, "--sort-by=.metadata.creationTimestamp",
		LISTING_FORMAT, NULL,
	};
	g_autoptr(GString) out = kubectl(cluster, args, NULL, error);
	if (!out)
		return NULL;
	GPtrArray *objects = g_ptr_array_new_with_free_func(listed_object_free);
	g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);
	EACH_STRING (line, lines) {
		g_auto(GStrv) fields = g_strsplit(line, "|", LISTED_FIELD_COUNT);
		if (strings_count(fields) == LISTED_FIELD_COUNT)
			g_ptr_array_add(objects,
			                g_memdup2(&(ListedObject){ g_steal_pointer(&fields) }, sizeof(ListedObject)));
	}
	return objects;
}

static const ListedObject *find_job(const GPtrArray *objects, const char *name)
{
	EACH (ListedObject, object, objects)
		if (g_str_equal(object->fields[LISTED_KIND], "Job") && g_str_equal(object->fields[LISTED_NAME], name))
			return object;
	return NULL;
}

/* The newest first. */
static GPtrArray *pods_of(const GPtrArray *objects, const char *job)
{
	GPtrArray *pods = g_ptr_array_new();
	EACH (ListedObject, object, objects)
		if (g_str_equal(object->fields[LISTED_KIND], "Pod") && g_str_equal(object->fields[LISTED_JOB], job))
			g_ptr_array_insert(pods, 0, object);
	return pods;
}

static void name_next_job(const Cluster *cluster, BatchGoal *goal)
{
	BatchResult *result = &goal->result;
	g_autofree char *volume = manifests_volume_name(&cluster->pod, goal);
	g_autofree char *job = g_strdup_printf("%s-%" PRId64, volume, ++result->rounds);
	text_set(&result->job, job);
	result->job_made = false;
	if (!result->commit)
		text_set(&result->commit, cluster->commit);
}

static json_t *manifests_of(const Cluster *cluster, const BatchGoal *goal, GError **error)
{
	g_autofree char *contract = goal->contract ? input_read_text(goal->contract, error) : NULL;
	if (goal->contract && !contract)
		return NULL;
	return manifests_for_goal(&cluster->pod, cluster->batch, goal, contract);
}

static bool apply(const Cluster *cluster, const json_t *object, GError **error)
{
	g_autofree char *text = json_line(object);
	g_autoptr(GString) out = kubectl(cluster, GIT_ARGS("apply", "--server-side", "--filename=-"), text, error);
	return out != NULL;
}

/* The Job goes by itself: kubectl passes over an object that is refused, and a pod waits for its volume for ever. */
static bool make_job(const Cluster *cluster, BatchGoal *goal, GError **error)
{
	json_auto_t *manifests = manifests_of(cluster, goal, error);
	if (!manifests)
		return false;
	json_t *items = json_object_get(manifests, "items");
	size_t last = json_array_size(items) - 1;
	json_auto_t *job = json_incref(json_array_get(items, last));
	json_array_remove(items, last);
	if (!apply(cluster, manifests, error) || !apply(cluster, job, error))
		return false;
	goal->result.job_made = true;
	return batch_store_goal(cluster->batch, goal, error);
}

/*
 * The share is stored before the Job exists, so that no kill leaves a Job whose spend is unknown. A request that
 * failed may have made the Job all the same, so it is for the next listing to tell.
 */
static bool start_job(Executor *executor, BatchGoal *goal, GError **error)
{
	const Cluster *cluster = (Cluster *)executor;
	name_next_job(cluster, goal);
	if (!batch_store_goal(cluster->batch, goal, error)) {
		text_set(&goal->result.job, NULL);
		return false;
	}
	make_job(cluster, goal, NULL);
	return true;
}

static bool end_job(const Cluster *cluster, BatchGoal *goal, Spend before, GError **error)
{
	text_set(&goal->result.job, NULL);
	goal->failed_reads = 0;
	return batch_end_goal(cluster->batch, goal, before, error);
}

/* What it spent is unknown, so all that it might have spent is counted. */
static bool count_whole_share(const Cluster *cluster, const BatchGoal *goal, GError **error)
{
	Batch *batch = cluster->batch;
	return total_file_note(batch->total_path, goal->result.job, goal->result.share, &batch->total, error);
}

/* Under the same name if that only moves a branch forward; else under a numbered one. */
static bool fetch_branch(const Cluster *cluster, BatchResult *result, const GByteArray *bundle, GError **error)
{
	const Batch *batch = cluster->batch;
	g_autofree char *path = g_strconcat(batch->folder, "/", result->job, ".bundle", NULL);
	if (!file_write(path, bundle->data, bundle->len, error))
		return false;
	GitCall call = { batch->root };
	g_autofree char *source = g_strconcat("refs/heads/", result->branch, NULL);
	g_autofree char *same = g_strconcat(source, ":", source, NULL);
	if (!git_do(&call, GIT_ARGS("fetch", "--quiet", "--no-tags", "--", path, same), NULL)) {
		g_autofree char *other = remote_free_branch(batch->root, result->branch, NULL);
		g_autofree char *renamed = g_strconcat(source, ":refs/heads/", other, NULL);
		if (!git_do(&call, GIT_ARGS("fetch", "--quiet", "--no-tags", "--", path, renamed), error))
			return false;
		text_set(&result->branch, other);
	}
	unlink(path);
	return true;
}

static void take_result(const Cluster *cluster, BatchGoal *goal, const PodResult *pod)
{
	BatchResult *result = &goal->result;
	g_autofree char *volume = manifests_volume_name(&cluster->pod, goal);
	batch_goal_take_answer(goal, pod->answer, pod->exit_code);
	/* These two are about the pod's own disk. */
	text_set(&result->worktree, NULL);
	text_set(&result->next, NULL);
	g_autoptr(GError) fault = NULL;
	if (!pod->bundle->len && !result->pull_request)
		text_set(&result->branch, NULL);
	else if (pod->bundle->len && result->branch && !fetch_branch(cluster, result, pod->bundle, &fault))
		batch_goal_fail(goal, "its commits are on the volume %s, but could not be brought here: %s", volume,
		                fault->message);
}

static bool collect(const Cluster *cluster, BatchGoal *goal, const GPtrArray *pods, GError **error)
{
	Spend before = goal->result.spend;
	g_autofree char *log_path = batch_log_path(cluster->batch, goal);
	g_autoptr(GError) fault = NULL;
	EACH (ListedObject, pod, pods) {
		g_clear_error(&fault);
		g_autoptr(GString) log = kubectl(cluster, GIT_ARGS("logs", pod->fields[LISTED_NAME]), NULL, &fault);
		if (!log && ++goal->failed_reads < TRIES_TO_READ_LOG)
			return true; /* the next listing tries again */
		if (!log)
			continue;
		g_auto(PodResult) result = { 0 };
		bool is_whole = pod_log_read(log->str, &result);
		if (!file_replace(log_path, log->str, result.said_bytes, 0600, error))
			return false;
		/* A runner that was killed has a successor, or else its last spend is unknown. */
		if (!is_whole || result.exit_code > EXIT_SIGNALLED)
			continue;
		take_result(cluster, goal, &result);
		bool spend_is_known = json_object_get(result.answer, "counters") || result.exit_code == EXIT_USAGE;
		if (!spend_is_known && !count_whole_share(cluster, goal, error))
			return false;
		return end_job(cluster, goal, before, error);
	}
	batch_goal_fail(goal,
	                "the Job %s ended, but no pod's log has its result%s%s. Its whole share is counted as spent. "
	                "The same command resumes it from its volume.",
	                goal->result.job, fault ? ": " : "", fault ? fault->message : "");
	return count_whole_share(cluster, goal, error) && end_job(cluster, goal, before, error);
}

static bool follow_missing_job(const Cluster *cluster, BatchGoal *goal, GError **error)
{
	g_autoptr(GError) fault = NULL;
	if (goal->result.job_made) {
		batch_goal_fail(goal,
		                "the Job %s was deleted, or is in another cluster or namespace. Its whole share is "
		                "counted as spent. The same command resumes it from its volume.",
		                goal->result.job);
		if (!count_whole_share(cluster, goal, error))
			return false;
	} else if (make_job(cluster, goal, &fault)) {
		return true;
	} else {
		batch_goal_fail(goal, "%s", fault->message);
		goal->result.rounds--; /* so that the next command finds this Job, if it was made after all */
	}
	return end_job(cluster, goal, goal->result.spend, error);
}

static bool follow_job(const Cluster *cluster, BatchGoal *goal, const GPtrArray *objects, GError **error)
{
	const ListedObject *job = find_job(objects, goal->result.job);
	if (!job)
		return follow_missing_job(cluster, goal, error);
	goal->result.job_made = true;
	g_autoptr(GPtrArray) pods = pods_of(objects, goal->result.job);
	g_auto(GStrv) conditions = g_strsplit(job->fields[LISTED_CONDITIONS], " ", -1);
	if (strings_contain(conditions, "Complete") || strings_contain(conditions, "Failed"))
		return collect(cluster, goal, pods, error);
	const ListedObject *pod = pods->len ? pods->pdata[0] : NULL;
	const char *state = pod ? g_strchomp(pod->fields[LISTED_STATE]) : "no pod yet";
	if (!cluster->batch->show && !text_equal(state, goal->activity))
		observer_say(&cluster->batch->observer, "%s: %s", goal->id, state);
	text_set(&goal->activity, state);
	return true;
}

static bool watch_jobs(Executor *executor, GError **error)
{
	Cluster *cluster = (Cluster *)executor;
	signals_sleep(WATCH_EVERY_MS);
	if (signals_caught())
		return true;
	g_autoptr(GError) fault = NULL;
	g_autoptr(GPtrArray) objects = list_objects(cluster, &fault);
	if (!objects) {
		if (clock_monotonic_ms() - cluster->answered_ms > OUTAGE_PATIENCE_MS)
			return fail(error, EXIT_REFUSED, "no-cluster",
			            "%s\nThe Jobs run on, and the same command attaches to them again.",
			            fault->message);
		if (!cluster->warned)
			observer_say(&cluster->batch->observer, "warning: %s. Trying again.", fault->message);
		cluster->warned = true;
		return true;
	}
	cluster->answered_ms = clock_monotonic_ms();
	cluster->warned = false;
	EACH (BatchGoal, goal, cluster->batch->goals)
		if (goal->result.job && !signals_caught() && !follow_job(cluster, goal, objects, error))
			return false;
	return true;
}

static void detach(Executor *executor)
{
	cluster_free((Cluster *)executor);
}

/* Takes `text`, which may be NULL, and lends it for the cluster's life. */
static const char *keep(Cluster *cluster, char *text)
{
	if (!text)
		return NULL;
	strings_add(&cluster->texts, text);
	g_free(text);
	return cluster->texts[strings_count(cluster->texts) - 1];
}

static bool describe_project(Cluster *cluster, GError **error)
{
	const char *root = cluster->batch->root;
	GitCall call = { root };
	g_autofree char *remote = remote_choose(root, NULL, error);
	g_auto(GitHead) head = { 0 };
	if (!remote || !git_read_head(root, &head, error))
		return false;
	g_autofree char *remote_branches = g_strconcat("--remotes=", remote, NULL);
	g_autofree char *unpushed = git_line(&call, GIT_ARGS("rev-list", "-1", "HEAD", "--not", remote_branches), NULL);
	if (!unpushed || *unpushed)
		return fail(error, EXIT_USAGE, "not-pushed",
		            "each pod clones %s, which lacks the commit that is checked out here. Push it first.",
		            remote);
	PodTemplate *pod = &cluster->pod;
	pod->repository = keep(cluster, remote_address(root, remote, error));
	if (!pod->repository)
		return false;
	pod->folder = keep(cluster, git_line(&call, GIT_ARGS("rev-parse", "--show-prefix"), error));
	pod->user_name = keep(cluster, git_line(&call, GIT_ARGS("config", "--default=raphael", "user.name"), NULL));
	pod->user_email =
	        keep(cluster, git_line(&call, GIT_ARGS("config", "--default=raphael@localhost", "user.email"), NULL));
	pod->branch = keep(cluster, g_strdup(head.branch ? head.branch + strlen("refs/heads/") : "detached"));
	cluster->commit = keep(cluster, g_strdup(head.commit));
	return pod->folder != NULL;
}

static Cluster *cluster_new(Batch *batch, const ClusterOptions *options, GError **error)
{
	g_autoptr(Cluster) cluster = g_new(Cluster, 1);
	*cluster = (Cluster){
		.executor = { start_job, watch_jobs, detach },
		.batch = batch,
		.namespace = options->namespace.value,
		.pod = { .image = options->image.value,
		         .secret = options->secret.value ? options->secret.value : "agent-credentials",
		         .volume_size = options->volume_size.value ? options->volume_size.value : "10Gi" },
		.answered_ms = clock_monotonic_ms(),
	};
	return describe_project(cluster, error) ? g_steal_pointer(&cluster) : NULL;
}

Executor *executor_on_kubernetes(Batch *batch, const ClusterOptions *options, GError **error)
{
	g_autoptr(Cluster) cluster = cluster_new(batch, options, error);
	if (!cluster)
		return NULL;
	g_autoptr(GPtrArray) objects = list_objects(cluster, error);
	if (!objects) {
		g_prefix_error(error, "--on kubernetes needs kubectl, with a context in which it may run Jobs: ");
		return NULL;
	}
	return (Executor *)g_steal_pointer(&cluster);
}

json_t *kubernetes_dry_run(Batch *batch, const ClusterOptions *options, GError **error)
{
	g_autoptr(Cluster) cluster = cluster_new(batch, options, error);
	if (!cluster)
		return NULL;
	json_auto_t *items = json_array();
	Spend share;
	for (BatchGoal *goal = NULL; (goal = schedule_next(batch->goals, &batch->rules, &batch->total, &share));) {
		goal->result.outcome = BATCH_RUNNING;
		goal->result.share = share;
		name_next_job(cluster, goal);
		json_auto_t *manifests = manifests_of(cluster, goal, error);
		if (!manifests)
			return NULL;
		json_array_extend(items, json_object_get(manifests, "items"));
	}
	return json_pack("{ss ss sO}", "apiVersion", "v1", "kind", "List", "items", items);
}
