#include "batch/manifests.h"

#include "base/assets.h"
#include "base/hash.h"
#include "base/text.h"

#define VOLUME_PATH "/mnt/goal"
#define INPUT_PATH "/mnt/input"

enum {
	NAMED_ID_LENGTH = 36,
	POD_USER = 1000,
	CRASHES_ALLOWED = 3, /* the goal's own limits hold across all its pods */
	STOP_SECONDS = 60,
};

char *manifests_volume_name(const PodTemplate *pod, const BatchGoal *goal)
{
	g_autofree char *identity = g_strjoin("\n", pod->repository, pod->folder, goal->id, goal->result.request, NULL);
	g_autofree char *hash = hash_bytes(identity, strlen(identity));
	return g_strdup_printf("raphael-%.*s-%.8s", NAMED_ID_LENGTH, goal->id, hash);
}

static json_t *labels_of(const BatchGoal *goal)
{
	return json_pack("{ss ss}", "app.kubernetes.io/managed-by", "raphael", "raphael-loop/goal", goal->id);
}

static json_t *new_object(const char *version, const char *kind, const char *name, const BatchGoal *goal)
{
	return json_pack("{ss ss s{ss so}}", "apiVersion", version, "kind", kind, "metadata", "name", name, "labels",
	                 labels_of(goal));
}

/* Kubernetes expands $(NAME) in arguments and variables, and reads $$ as $. */
static json_t *literal(const char *text)
{
	g_autoptr(GString) escaped = g_string_new(text);
	g_string_replace(escaped, "$", "$$", 0);
	return json_text(escaped->str);
}

static json_t *environment_of(const PodTemplate *pod, const BatchGoal *goal)
{
	const char *const variables[][2] = {
		{ "HOME", VOLUME_PATH },
		{ "GOAL_REPOSITORY", pod->repository },
		{ "GOAL_COMMIT", goal->result.commit },
		{ "GOAL_BRANCH", pod->branch },
		{ "GOAL_FOLDER", pod->folder },
		{ "GIT_AUTHOR_NAME", pod->user_name },
		{ "GIT_AUTHOR_EMAIL", pod->user_email },
		{ "GIT_COMMITTER_NAME", pod->user_name },
		{ "GIT_COMMITTER_EMAIL", pod->user_email },
	};
	json_t *list = json_array();
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		json_array_append_new(list,
		                      json_pack("{ss so}", "name", variables[i][0], "value", literal(variables[i][1])));
	return list;
}

static json_t *container_of(const PodTemplate *pod, const Batch *batch, const BatchGoal *goal)
{
	g_auto(GStrv) words = batch_run_words(batch, goal, INPUT_PATH "/contract.json", VOLUME_PATH "/total.json");
	json_t *args = json_array();
	EACH_STRING (word, words)
		json_array_append_new(args, literal(word));
	json_t *container = json_pack("{ss ss s[ss] so so}", "name", "goal", "image", pod->image, "command", "sh",
	                              INPUT_PATH "/start.sh", "args", args, "env", environment_of(pod, goal));
	json_object_set_new(container, "envFrom",
	                    json_pack("[{s{ss sb}}]", "secretRef", "name", pod->secret, "optional", true));
	json_object_set_new(container, "volumeMounts",
	                    json_pack("[{ss ss} {ss ss sb}]", "name", "goal", "mountPath", VOLUME_PATH, "name", "input",
	                              "mountPath", INPUT_PATH, "readOnly", true));
	return container;
}

static json_t *pod_of(const PodTemplate *pod, const Batch *batch, const BatchGoal *goal, const char *volume)
{
	json_t *spec = json_pack("{ss sb si}", "restartPolicy", "Never", "automountServiceAccountToken", false,
	                         "terminationGracePeriodSeconds", STOP_SECONDS);
	/* So that the pause container reaps what agents leave behind. */
	json_object_set_new(spec, "shareProcessNamespace", json_true());
	/* Without the last key, each mount would make every file group-writable, which is a change of mode. */
	json_object_set_new(spec, "securityContext",
	                    json_pack("{sb si si ss}", "runAsNonRoot", true, "runAsUser", POD_USER, "fsGroup", POD_USER,
	                              "fsGroupChangePolicy", "OnRootMismatch"));
	json_object_set_new(spec, "containers", json_pack("[o]", container_of(pod, batch, goal)));
	json_object_set_new(spec, "volumes",
	                    json_pack("[{ss s{ss}} {ss s{ss}}]", "name", "goal", "persistentVolumeClaim", "claimName",
	                              volume, "name", "input", "configMap", "name", goal->result.job));
	return json_pack("{s{so} so}", "metadata", "labels", labels_of(goal), "spec", spec);
}

/* An eviction is no failure. After bad input, a damaged state or an outcome, another pod would change nothing. */
static json_t *failure_policy(void)
{
	json_t *eviction = json_pack("{ss s[{ss ss}]}", "action", "Ignore", "onPodConditions", "type",
	                             "DisruptionTarget", "status", "True");
	json_t *final = json_pack("{ss s{ss ss s[iiiiii]}}", "action", "FailJob", "onExitCodes", "containerName",
	                          "goal", "operator", "In", "values", EXIT_USAGE, EXIT_STATE, EXIT_EXHAUSTED,
	                          EXIT_BLOCKED, EXIT_CANCELLED, EXIT_NEEDS_HUMAN);
	return json_pack("{s[oo]}", "rules", eviction, final);
}

json_t *manifests_for_goal(const PodTemplate *pod, const Batch *batch, const BatchGoal *goal, const char *contract)
{
	const BatchResult *result = &goal->result;
	g_autofree char *volume_name = manifests_volume_name(pod, goal);
	json_t *volume = new_object("v1", "PersistentVolumeClaim", volume_name, goal);
	json_object_set_new(volume, "spec",
	                    json_pack("{s[s] s{s{ss}}}", "accessModes", "ReadWriteOncePod", "resources", "requests",
	                              "storage", pod->volume_size));

	/* A pod's total counts its own goal alone, with what that spent in earlier Jobs. */
	Spend limit = spend_add(result->spend, result->share);
	limit.tokens = result->share.tokens ? limit.tokens : 0;
	limit.cost_micros = result->share.cost_micros ? limit.cost_micros : 0;
	g_autofree char *total = total_file_text(limit);
	json_t *input = new_object("v1", "ConfigMap", result->job, goal);
	json_object_set_new(input, "data",
	                    json_pack("{ss ss ss*}", "start.sh", asset_text("assets/kubernetes/start.sh"), "total.json",
	                              total, "contract.json", contract));

	json_t *job = new_object("batch/v1", "Job", result->job, goal);
	json_object_set_new(job, "spec",
	                    json_pack("{si ss so so}", "backoffLimit", CRASHES_ALLOWED, "podReplacementPolicy",
	                              "Failed", "podFailurePolicy", failure_policy(), "template",
	                              pod_of(pod, batch, goal, volume_name)));
	return json_pack("{ss ss s[ooo]}", "apiVersion", "v1", "kind", "List", "items", volume, input, job);
}
